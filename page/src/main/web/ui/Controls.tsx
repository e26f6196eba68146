import { useState } from "preact/hooks";
import { Failure, order } from "../api/client";
import type { Orders, Recommendation, Rule } from "../api/types";
import { covering, idOf, quoted } from "../model/rules";
import { duration, fromProto, sentence } from "../model/text";
import type { View } from "../model/view";
import { usePage } from "./context";
import { Code, To } from "./parts";

const IDLE_TIMES = ["5m", "15m", "30m", "1h", "2h", "4h", "8h", "1d"];
const KEEP_TIMES = ["30m", "2h", "8h", "1d", "7d"];

/** One order at a time, and what came of the last. */
function useOrders() {
  const [last, setLast] = useState<{ isBusy?: boolean; done?: string; failure?: Failure }>({});
  const send = <V extends keyof Orders>(verb: V, body: Orders[V], done?: string) => {
    setLast({ isBusy: true });
    order(verb, body).then(
      () => setLast({ done }),
      (error: unknown) => setLast({ failure: Failure.of(error) }),
    );
  };
  const outcome = last.failure ? (
    <p class="warning" role="alert">
      {last.failure.message}
    </p>
  ) : (
    (last.isBusy ?? last.done) && (
      <p class="muted" role="status">
        {last.done ? sentence(last.done) : "Asking…"}
      </p>
    )
  );
  return { send, isBusy: last.isBusy === true, outcome };
}

/** A rule's buttons or, where the page has nobody's permissions, the commands that do the same. */
export function Steer({ rule }: { rule: Rule }) {
  const { about } = usePage();
  const { namespace, name } = rule;
  if (about.hasControls) return <Buttons rule={rule} />;
  if (rule.mode === "DRY_RUN") {
    const patch = `--type merge -p '{"spec": {"mode": "Enforce"}}'`;
    return (
      <details class="commands">
        <summary>Enforce it</summary>
        <Code text={`kubectl -n ${quoted(namespace)} patch autostoppingrules.ebb.dev ${quoted(name)} ${patch}`} />
      </details>
    );
  }
  return <Commands rule={rule} />;
}

const isUp = (rule: Rule) => rule.phase === "AWAKE" || rule.phase === "WAKING";

function Buttons({ rule }: { rule: Rule }) {
  const orders = useOrders();
  const { send, isBusy, outcome } = orders;
  const which = { namespace: rule.namespace, name: rule.name };
  const idleAfter = rule.idleAfter && duration(fromProto(rule.idleAfter));
  return (
    <>
      <div class="controls">
        {rule.mode === "DRY_RUN" ? (
          <Enforce rule={rule} orders={orders} />
        ) : (
          <SleepAndWake rule={rule} orders={orders} />
        )}
        {idleAfter && (
          <select
            name="idle-after"
            aria-label="Idle time"
            disabled={isBusy}
            value={idleAfter}
            onChange={(event) => send("set-idle-after", { ...which, idleAfter: event.currentTarget.value })}
          >
            {[...new Set([...IDLE_TIMES, idleAfter])].map((each) => (
              <option value={each}>idle after {each}</option>
            ))}
          </select>
        )}
      </div>
      {outcome}
    </>
  );
}

interface ButtonProps {
  rule: Rule;
  orders: ReturnType<typeof useOrders>;
}

function Enforce({ rule: { namespace, name }, orders: { send, isBusy } }: ButtonProps) {
  return (
    <button
      name="enforce"
      class="primary"
      disabled={isBusy}
      title="It will stop its workloads whenever they are idle"
      onClick={() => send("enforce", { namespace, name })}
    >
      Enforce
    </button>
  );
}

function Sleep({ rule: { namespace, name, phase }, orders: { send, isBusy } }: ButtonProps) {
  return (
    <button name="sleep" disabled={isBusy || phase !== "AWAKE"} onClick={() => send("sleep", { namespace, name })}>
      Sleep
    </button>
  );
}

function SleepAndWake({ rule, orders }: ButtonProps) {
  const { send, isBusy } = orders;
  const [time, setTime] = useState("2h");
  const which = { namespace: rule.namespace, name: rule.name };
  return (
    <>
      <Sleep rule={rule} orders={orders} />
      <button name="wake" disabled={isBusy || isUp(rule)} onClick={() => send("wake", which)}>
        Wake
      </button>
      <span class="pair">
        <button name="keep-awake" disabled={isBusy} onClick={() => send("keep-awake", { ...which, for: time })}>
          Keep awake
        </button>
        <select aria-label="For how long" value={time} onChange={(event) => setTime(event.currentTarget.value)}>
          {KEEP_TIMES.map((each) => (
            <option value={each}>for {each}</option>
          ))}
        </select>
      </span>
      {rule.keepAwakeUntil && (
        <button name="end-keep-awake" disabled={isBusy} onClick={() => send("end-keep-awake", which)}>
          Stop keeping awake
        </button>
      )}
    </>
  );
}

/** The one step that would stop a namespace from costing money while it is idle. `rules` are its own. */
export function NextStep({ namespace, rules }: { namespace: string; rules: Rule[] }) {
  const { about } = usePage();
  const orders = useOrders();
  const rule = rules.find((each) => each.mode === "DRY_RUN") ?? rules.find((each) => each.phase === "AWAKE");
  const link = (tab: View["tab"], text: string) => (
    <To class="button" change={{ tab, namespace, search: "" }}>
      {text}
    </To>
  );
  if (rules.length === 0) return link("recommendations", "Make a rule");
  if (!rule || !about.hasControls || rules.length > 1) return link("rules", rule ? "See its rules" : "Asleep");
  return (
    <>
      {rule.mode === "DRY_RUN" ? <Enforce rule={rule} orders={orders} /> : <Sleep rule={rule} orders={orders} />}
      {orders.outcome}
    </>
  );
}

function Commands({ rule }: { rule: Rule }) {
  const id = quoted(idOf(rule));
  return (
    <details class="commands">
      <summary>{isUp(rule) ? "Put it to sleep" : "Wake it"}, or keep it awake</summary>
      <Code text={`ebb ${isUp(rule) ? "sleep" : "wake"} ${id}`} />
      <Code text={`ebb keep-awake ${id} ${rule.keepAwakeUntil ? "--cancel" : "--for 2h"}`} />
      <p class="item muted">
        Under <code>ebb ui</code> these are buttons, which act with your own permissions.
      </p>
    </details>
  );
}

/** Makes a recommended rule, unless one of `rules` has its workloads already: two would both be refused. */
export function Create({ recommendation, rules }: { recommendation: Recommendation; rules: Rule[] }) {
  const { about } = usePage();
  const { send, isBusy, outcome } = useOrders();
  const { application, chosen, ruleWorkloads: workloads, ruleIgnoresClockwork: ignoresClockwork } = recommendation;
  const { namespace, name } = application;
  const [existing] = covering(rules, workloads);
  if (existing) {
    return (
      <p>
        It has the rule <To change={{ tab: "rules", search: idOf(existing), select: "" }}>{idOf(existing)}</To>.
      </p>
    );
  }
  const [member] = workloads;
  if (!chosen || !member || about.source !== "live") return null;
  if (!about.hasControls) {
    const filter = `-n ${quoted(namespace)} --workload ${quoted(member.name)}`;
    return (
      <details class="commands">
        <summary>Create this rule</summary>
        <Code text={`ebb recommend ${filter} -o yaml | kubectl create -f -`} />
      </details>
    );
  }
  const idleAfter = `${fromProto(chosen.idleAfter) / 1000}s`;
  const create = () =>
    send("create", { namespace, name, idleAfter, workloads, ignoresClockwork }, "created, in DryRun mode");
  return (
    <>
      <div class="controls">
        <button name="create" class="primary" disabled={isBusy} onClick={create}>
          Create this rule
        </button>
      </div>
      {outcome}
    </>
  );
}

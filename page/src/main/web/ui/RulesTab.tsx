import type { Peer, Rule } from "../api/types";
import { keyOf } from "../model/peers";
import { covering, idOf, isTrouble, narrowRules, PHASES, SCHEDULED, type Total, total, TROUBLES } from "../model/rules";
import { duration, fromProto, moment, number } from "../model/text";
import { usePage } from "./context";
import { Steer } from "./Controls";
import { useAnswer } from "./hooks";
import { Answer, Badge, Code, Paged, PeerLink, Section, To } from "./parts";

/** More of a rule's workloads than this are only counted. */
const MAX_NAMED = 12;

export function useRules(namespace: string) {
  return useAnswer("RuleService/GetRules", { filter: { namespace } }, 2_000);
}

export function RulesTab() {
  const { view, groups } = usePage();
  return (
    <div class="sheet rules">
      <h2>Rules</h2>
      <Answer asked={useRules(view.namespace)}>
        {({ rules }) => {
          const shown = narrowRules(rules, groups, view);
          return (
            <>
              {shown.length === 0 && (
                <p>
                  {rules.length === 0 ? "There is no AutoStoppingRule here." : "No rule matches these filters."}{" "}
                  <To change={{ tab: "recommendations" }}>See what is recommended</To>
                </p>
              )}
              {shown.length > 1 && (
                <section class="card" aria-label="In all">
                  <h3>In all</h3>
                  <Figures sum={total(shown.map((rule) => rule.saved))} />
                </section>
              )}
              <Paged items={shown} size={20}>
                {(rule) => (
                  <section key={rule.uid} class="card" aria-label={idOf(rule)}>
                    <h3>{idOf(rule)}</h3>
                    <RuleDetails rule={rule} />
                  </section>
                )}
              </Paged>
            </>
          );
        }}
      </Answer>
    </div>
  );
}

/** For a panel: the rules that cover these workloads, if any. */
export function RuleSections({ rules, workloads }: { rules: Rule[] | undefined; workloads: Peer[] }) {
  return (
    <>
      {covering(rules ?? [], workloads).map((rule) => (
        <Section key={rule.uid} title={`Rule ${rule.name}`}>
          <RuleDetails rule={rule} />
        </Section>
      ))}
    </>
  );
}

function RuleDetails({ rule }: { rule: Rule }) {
  const { now } = usePage().picture;
  const { word, state } = PHASES[rule.phase];
  const isDry = rule.mode === "DRY_RUN";
  return (
    <div class="advice">
      <div class="standing">
        <Badge state={state}>
          {word}
          {rule.since && ` for ${duration(now - Date.parse(rule.since))}`}
        </Badge>
        <span class={`tag ${rule.mode}`}>{isDry ? "dry run" : "enforced"}</span>
        {rule.idleAfter && <span class="tag">idle after {duration(fromProto(rule.idleAfter))}</span>}
        {rule.schedule?.nextChange && rule.schedule.nextState && (
          <span class="tag">
            scheduled {SCHEDULED[rule.schedule.nextState]} from {moment(rule.schedule.nextChange)}
          </span>
        )}
        {rule.keepAwakeUntil && <span class="tag kept">kept awake until {moment(rule.keepAwakeUntil)}</span>}
      </div>
      {rule.phase === "PHASE_UNSPECIFIED" && (
        <p class="warning">
          No controller has acted on this rule. One does only if Ebb is installed with the chart's{" "}
          <code>rbac.actOnWorkloads=true</code>.
        </p>
      )}
      {rule.deleteAt && (
        <p class="warning" role="alert">
          <b>The namespace {rule.namespace} will be deleted</b>, with all that is in it, not before{" "}
          {moment(rule.deleteAt)}. Any use cancels that, and so does waking it.
        </p>
      )}
      {!rule.conditions.some((each) => isTrouble(each) && each.message === rule.message) && (
        <Message reason={rule.reason} text={rule.message} />
      )}
      {rule.conditions.filter(isTrouble).map(({ type, reason, message }) => (
        <Message isTrouble reason={`${TROUBLES[type] ?? type} (${reason})`} text={message} />
      ))}
      <Members workloads={rule.workloads} />
      <LeftRunning rule={rule} />
      {rule.phase !== "PHASE_UNSPECIFIED" && (
        <>
          {isDry && <p class="muted">Had it been enforced:</p>}
          <Figures sum={total([isDry ? rule.wouldHaveSaved : rule.saved])} />
          <Conditions rule={rule} />
        </>
      )}
      {(rule.phase !== "PHASE_UNSPECIFIED" || isDry) && <Steer rule={rule} />}
    </div>
  );
}

/** What follows a message's first line is for copying, such as YAML. */
function Message({ reason, text, isTrouble }: { reason: string; text: string; isTrouble?: boolean }) {
  const [first, ...rest] = text.trim().split("\n");
  if (!reason && !first) return null;
  return (
    <div>
      <p class={isTrouble ? "warning" : ""}>
        <b>{reason}</b>
        {reason && first && ": "}
        {first}
      </p>
      {rest.length > 0 && <Code text={rest.join("\n")} />}
    </div>
  );
}

function Members({ workloads }: { workloads: Peer[] }) {
  return (
    <p class="standing muted">
      {workloads.length > 0 && "Covers"}
      {workloads.slice(0, MAX_NAMED).map((each) => (
        <PeerLink key={keyOf(each)} peer={each} short />
      ))}
      {workloads.length > MAX_NAMED && `and ${number(workloads.length - MAX_NAMED)} more`}
    </p>
  );
}

function LeftRunning({ rule }: { rule: Rule }) {
  if (rule.leftRunning.length === 0) return null;
  return (
    <div aria-label="Left running">
      <p>
        <b>Left running</b>, unless <code>stopAnyway</code> names them:
      </p>
      <Paged items={rule.leftRunning} size={MAX_NAMED}>
        {({ workload, message }) => (
          <p key={keyOf(workload)} class="muted">
            <PeerLink peer={workload} short />: {message}
          </p>
        )}
      </Paged>
    </div>
  );
}

function Figures({ sum }: { sum: Total }) {
  const figures: [string, string][] = [
    [number(sum.hours, 1), "hours slept"],
    [number(sum.sleeps), sum.sleeps === 1 ? "sleep" : "sleeps"],
    [number(sum.cpuHours, 1), "CPU hours freed"],
    [number(sum.memoryGibHours, 1), "GiB hours freed"],
  ];
  if (sum.cpus > 0 || sum.memoryGib > 0) {
    figures.push([number(sum.cpus, 2), "CPUs free now"], [number(sum.memoryGib, 2), "GiB free now"]);
  }
  return (
    <div class="figures">
      {figures.map(([value, name]) => (
        <div>
          <b>{value}</b> {name}
        </div>
      ))}
    </div>
  );
}

function Conditions({ rule }: { rule: Rule }) {
  if (rule.conditions.length === 0) return null;
  return (
    <details class="conditions">
      <summary>Conditions</summary>
      {rule.conditions.map(({ type, status, reason, message, since }) => (
        <div key={type} class="item">
          <div class="line">
            <b>
              {type}: {status.toLowerCase()}
            </b>
            {since && <span class="muted">since {moment(since)}</span>}
          </div>
          <p class="muted">
            {reason}
            {message && `: ${message.split("\n", 1).join()}`}
          </p>
        </div>
      ))}
    </details>
  );
}

import type { ComponentChildren } from "preact";
import type { ContainerUsage, UsageGroup } from "../api/types";
import { isFocus, matcher } from "../model/groups";
import { file, keyOf, nameOf } from "../model/peers";
import { bytes, counted, cpus, duration, fromProto, moment, money, number } from "../model/text";
import { GROUPINGS, pricesOf } from "../model/view";
import { PriceFields } from "./PriceFields";
import { usePage } from "./context";
import { useAnswer } from "./hooks";
import { Answer, Paged, PeerLink } from "./parts";

const MONTH_HOURS = 730;

export function UsageTab() {
  const { view, go, groups } = usePage();
  const filter = { namespace: view.namespace, workload: view.workload, selector: view.selector };
  const asked = useAnswer("UsageService/GetUsage", { filter, prices: pricesOf(view) }, 15_000, filter);
  const matches = matcher(view.search);
  const focus = new Set(groups.find((group) => isFocus(group, view))?.workloads.map(keyOf));
  return (
    <div class="sheet usage">
      <div class="line">
        <h2>Used, of what is requested</h2>
        <label>
          by{" "}
          <select
            id="by"
            value={view.by}
            onChange={(event) => go({ by: GROUPINGS.find((each) => each === event.currentTarget.value) ?? view.by })}
          >
            {GROUPINGS.map((each) => (
              <option value={each}>{each === "pool" ? "node pool" : each}</option>
            ))}
          </select>
        </label>
        <PriceFields />
      </div>
      <Answer asked={asked}>
        {({ containers, workloads, namespaces, nodePools, currency }) => {
          const rows = workloads.filter(
            ({ workload }) => matches(nameOf(workload)) && (!view.application || focus.has(keyOf(workload))),
          );
          const totals = (view.by === "pool" ? nodePools : namespaces)
            .filter(({ name }) => matches(name))
            .sort((a, b) => b.reserved.rank - a.reserved.rank);
          const unmeasured = namespaces.reduce((sum, { now }) => sum + now.unmeasured, 0);
          const byWorkload = new Map<string, ContainerUsage[]>();
          containers.forEach((each) => file(byWorkload, keyOf(each.workload), each));
          if (workloads.length === 0) return <p>No pod is known here.</p>;
          return (
            <>
              <p class="muted">What requests the most above its usual use comes first.</p>
              {unmeasured > 0 && (
                <p class="warning">No sample from the last minute has come for {counted(unmeasured, "container")}.</p>
              )}
              {(view.by === "workload" ? rows : totals).length === 0 && <p>Nothing matches these filters.</p>}
              {view.by === "workload" ? (
                <Paged items={rows} size={50}>
                  {(row) => (
                    <Row
                      key={keyOf(row.workload)}
                      name={nameOf(row.workload)}
                      title={<PeerLink peer={row.workload} />}
                      usage={row}
                      currency={currency}
                    >
                      {byWorkload.get(keyOf(row.workload))?.map((each) => (
                        <ContainerHistory key={each.container} usage={each} />
                      ))}
                    </Row>
                  )}
                </Paged>
              ) : (
                <Paged items={totals} size={50}>
                  {(group) => (
                    <Row
                      key={group.name}
                      name={group.name}
                      title={<b>{group.name || "In no pool"}</b>}
                      usage={group}
                      currency={currency}
                    />
                  )}
                </Paged>
              )}
            </>
          );
        }}
      </Answer>
    </div>
  );
}

interface RowProps {
  name: string;
  title: ComponentChildren;
  usage: Omit<UsageGroup, "name">;
  currency: string;
  children?: ComponentChildren;
}

function Row({ name, title, usage: { now, reserved }, currency, children }: RowProps) {
  const pods = Object.entries({
    running: reserved.runningPods,
    pending: reserved.pendingPods,
    asleep: reserved.sleepingPods,
  })
    .filter(([, count]) => count > 0)
    .map(([state, count]) => `${counted(count, "pod")} ${state}`);
  return (
    <section class="card use" aria-label={name}>
      <div>
        {title}
        <p class="muted">{pods.join(", ")}</p>
        {reserved.hourlyCost !== undefined && (
          <p>
            <b>{money(MONTH_HOURS * (reserved.unusedHourlyCost ?? 0), currency)}</b> unused of{" "}
            {money(MONTH_HOURS * reserved.hourlyCost, currency)} <span class="muted">for a month awake (estimate)</span>
          </p>
        )}
      </div>
      <Gauge name="CPU" used={now.measured > 0 ? now.usedCpus : undefined} requested={reserved.cpus} text={cpus} />
      <Gauge
        name="Memory"
        used={now.usedMemoryBytes > 0 ? now.usedMemoryBytes : undefined}
        requested={reserved.memoryBytes}
        text={bytes}
      />
      {children}
    </section>
  );
}

function ContainerHistory({ usage: { container, history } }: { usage: ContainerUsage }) {
  if (!history) return null;
  const seen = (amount: number, text: (amount: number) => string, what: string) =>
    amount > 0 ? [`${text(amount)} ${what}`] : [];
  const notes = [
    ...seen(history.cpusInUse, cpus, "in use (p95)"),
    ...seen(history.cpusStarting, cpus, "at start"),
    ...seen(history.peakMemoryBytes, bytes, "at most"),
    `${duration(fromProto(history.observed))} seen, ${duration(fromProto(history.inUse))} of it in use`,
  ];
  return (
    <p class="muted history">
      {container}, in one pod: {notes.join(", ")}.{" "}
      {history.killed && <span class="warning">Ran out of memory {moment(history.killed)}</span>}
    </p>
  );
}

interface GaugeProps {
  name: string;
  used: number | undefined;
  requested: number;
  text: (amount: number) => string;
}

function Gauge({ name, used, requested, text }: GaugeProps) {
  const request = requested > 0 ? text(requested) : "none";
  return (
    <div>
      <p>
        <span class="muted">{name}</span> <b>{used === undefined ? request : text(used)}</b>
        {used === undefined
          ? " requested"
          : requested > 0
            ? ` of ${request} (${number((100 * used) / requested)}%)`
            : ", none requested"}
      </p>
      {used !== undefined && requested > 0 && (
        <progress class={used > requested ? "over" : ""} aria-label={name} value={used} max={requested} />
      )}
    </div>
  );
}

import type { Consumption, ContainerUsage, UsageGroup } from "../api/types";
import { isFocus, matcher } from "../model/groups";
import { keyOf, nameOf } from "../model/peers";
import { bytes, counted, cpus, duration, fromProto, moment, number } from "../model/text";
import { GROUPINGS } from "../model/view";
import { usePage } from "./context";
import { useAnswer } from "./hooks";
import { Answer, Paged, PeerLink } from "./parts";

export function UsageTab() {
  const { view, go, groups } = usePage();
  const asked = useAnswer("UsageService/GetUsage", { filter: { namespace: view.namespace } }, 15_000);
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
      </div>
      <Answer asked={asked}>
        {({ containers, namespaces, nodePools }) => {
          const rows = containers.filter(
            ({ workload }) => matches(nameOf(workload)) && (!view.application || focus.has(keyOf(workload))),
          );
          const totals = (view.by === "pool" ? nodePools : namespaces).filter(({ name }) => matches(name));
          const unmeasured = namespaces.reduce((sum, { now }) => sum + now.unmeasured, 0);
          if (containers.length === 0) return <p>No container is known here.</p>;
          return (
            <>
              {unmeasured > 0 && (
                <p class="warning">
                  Left out, with no sample from the last minute: {counted(unmeasured, "container")}.
                </p>
              )}
              {(view.by === "workload" ? rows : totals).length === 0 && <p>Nothing matches these filters.</p>}
              {view.by === "workload" ? (
                <Paged items={mostUnusedFirst(rows)} size={50}>
                  {(row) => <ContainerRow key={`${keyOf(row.workload)} ${row.container}`} row={row} />}
                </Paged>
              ) : (
                <Paged items={mostUnusedFirst(totals)} size={50}>
                  {(group) => <GroupRow key={group.name} group={group} />}
                </Paged>
              )}
            </>
          );
        }}
      </Answer>
    </div>
  );
}

/** By what is requested and not used, with 4 GiB weighing as much as one CPU. It is rounded, so that rows keep still. */
function mostUnusedFirst<T extends { now: Consumption }>(rows: T[]): T[] {
  const unused = ({ now }: T) =>
    Math.round(10 * (now.requestedCpus - now.usedCpus + (now.requestedMemoryBytes - now.usedMemoryBytes) / 2 ** 32));
  return [...rows].sort((a, b) => unused(b) - unused(a));
}

function ContainerRow({ row }: { row: ContainerUsage }) {
  const { workload, container, now, history } = row;
  const seen = (amount: number, text: (amount: number) => string, what: string) =>
    amount > 0 ? [`${text(amount)} ${what}`] : [];
  return (
    <section class="card use" aria-label={`${nameOf(workload)} ${container}`}>
      <div>
        <PeerLink peer={workload} />
        <p class="muted">
          {container}, {counted(now.measured + now.unmeasured, "pod")}
          {history && `; ${duration(fromProto(history.observed))} seen, ${duration(fromProto(history.inUse))} in use`}
        </p>
        {history?.killed && <p class="warning">Ran out of memory {moment(history.killed)}</p>}
      </div>
      <Gauges
        now={now}
        cpuNotes={[
          ...seen(history?.cpusInUse ?? 0, cpus, "in use (p95)"),
          ...seen(history?.cpusStarting ?? 0, cpus, "at start"),
        ]}
        memoryNotes={seen(history?.peakMemoryBytes ?? 0, bytes, "at most")}
      />
    </section>
  );
}

function GroupRow({ group: { name, now } }: { group: UsageGroup }) {
  return (
    <section class="card use" aria-label={name}>
      <div>
        <b>{name || "In no pool"}</b>
        <p class="muted">{counted(now.measured + now.unmeasured, "container")}</p>
      </div>
      <Gauges now={now} cpuNotes={[]} memoryNotes={[]} />
    </section>
  );
}

function Gauges({ now, cpuNotes, memoryNotes }: { now: Consumption; cpuNotes: string[]; memoryNotes: string[] }) {
  return (
    <>
      <Gauge
        name="CPU"
        used={now.measured > 0 ? now.usedCpus : undefined}
        requested={now.requestedCpus}
        text={cpus}
        notes={cpuNotes}
      />
      <Gauge
        name="Memory"
        used={now.usedMemoryBytes > 0 ? now.usedMemoryBytes : undefined}
        requested={now.requestedMemoryBytes}
        text={bytes}
        notes={memoryNotes}
      />
    </>
  );
}

interface GaugeProps {
  name: string;
  used: number | undefined;
  requested: number;
  text: (amount: number) => string;
  notes: string[];
}

function Gauge({ name, used, requested, text, notes }: GaugeProps) {
  return (
    <div>
      <p>
        <span class="muted">{name}</span> <b>{used === undefined ? "no sample" : text(used)}</b>
        {used !== undefined &&
          (requested > 0 ? ` of ${text(requested)} (${number((100 * used) / requested)}%)` : ", none requested")}
      </p>
      {used !== undefined && requested > 0 && (
        <progress class={used > requested ? "over" : ""} aria-label={name} value={used} max={requested} />
      )}
      {notes.length > 0 && <p class="muted">One pod: {notes.join(", ")}</p>}
    </div>
  );
}

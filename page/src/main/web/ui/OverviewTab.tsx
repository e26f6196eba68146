import type { Cost, NodePool, ResourceHours, Saved } from "../api/types";
import { matcher } from "../model/groups";
import { counted, duration, fromProto, money, number, toProto } from "../model/text";
import { pricesOf } from "../model/view";
import { usePage } from "./context";
import { NextStep } from "./Controls";
import { useAnswer } from "./hooks";
import { Answer, Paged, To } from "./parts";
import { PriceFields } from "./PriceFields";
import { useRules } from "./RulesTab";

/** Today and the six days before it. */
const PERIOD = { since: toProto("6d") };
const ASK_EVERY_MS = 30_000;

/** Money if there are prices, and else the resources. */
function amount({ cost, cpuHours, memoryGibHours }: ResourceHours, currency: string): string {
  const hours = (count: number) => number(count, Math.abs(count) < 10 ? 1 : 0);
  return cost === undefined ? `${hours(cpuHours)} CPU h, ${hours(memoryGibHours)} GiB h` : money(cost, currency);
}

export function OverviewTab() {
  const { view } = usePage();
  const filter = { namespace: view.namespace, selector: view.selector };
  const request = { filter, period: PERIOD, prices: pricesOf(view) };
  const savings = useAnswer("CostService/GetSavings", { ...request, by: "day" }, ASK_EVERY_MS, filter);
  const costs = useAnswer("CostService/GetCosts", { ...request, by: "namespace" }, ASK_EVERY_MS, filter);
  return (
    <div class="sheet overview">
      <div class="line">
        <h2>The last 7 days</h2>
        <PriceFields />
      </div>
      <Answer asked={savings}>
        {({ total, rows, basis }) => (
          <section class="card" aria-label="Saved">
            <Headline saved={total} spent={costs.answer?.total} currency={basis.currency} />
            <DayChart days={rows} currency={basis.currency} />
            <p class="muted">
              Days are in UTC, and {duration(fromProto(basis.observed))} of them was observed. {basis.notes.join(" ")}
            </p>
          </section>
        )}
      </Answer>
      <Answer asked={costs}>{({ rows, basis }) => <IdleEnvironments rows={rows} currency={basis.currency} />}</Answer>
      {!view.namespace && <Nodes />}
    </div>
  );
}

function Headline({ saved, spent, currency }: { saved: Saved; spent: Cost | undefined; currency: string }) {
  const estimate = saved.cost === undefined ? "" : " (estimate)";
  const figures: [string | false | undefined, string][] = [
    [amount(saved, currency), `saved${estimate}`],
    [number(saved.hoursSlept, saved.hoursSlept < 10 ? 1 : 0), "hours slept"],
    [saved.dryRunHoursSlept > 0 && amount(saved.dryRun, currency), `more, had DryRun been enforced${estimate}`],
    [spent && amount(spent.idle, currency), `spent while idle${estimate}`],
    [spent && amount(spent.oversized, currency), `requested and not used${estimate}`],
  ];
  return (
    <div class="figures headline">
      {figures.map(
        ([value, name]) =>
          value && (
            <div>
              <b>{value}</b> {name}
            </div>
          ),
      )}
    </div>
  );
}

function DayChart({ days, currency }: { days: Saved[]; currency: string }) {
  const value = ({ cost, cpuHours }: ResourceHours) => Math.max(0, cost ?? cpuHours);
  const most = Math.max(...days.map((day) => value(day) + value(day.dryRun)));
  if (!(most > 0)) {
    return (
      <p>
        Nothing has been saved yet. <To change={{ tab: "recommendations" }}>See what is recommended</To>
      </p>
    );
  }
  const height = (hours: ResourceHours) => ({ height: `${(100 * value(hours)) / most}%` });
  const label = (day: Saved) => (day.cost === undefined ? `${number(day.cpuHours, 1)} CPU h` : money(day.cost, ""));
  return (
    <ol class="days" aria-label="Saved by day">
      {days.map((day) => (
        <li
          key={day.name}
          title={`${amount(day, currency)}; with DryRun enforced, ${amount(day.dryRun, currency)} more`}
        >
          <div>
            <i class="dry" style={height(day.dryRun)} />
            <i style={height(day)} />
          </div>
          <b>{label(day)}</b>
          <span class="muted">
            {new Date(day.name).toLocaleDateString(undefined, { weekday: "short", day: "numeric", timeZone: "UTC" })}
          </span>
        </li>
      ))}
    </ol>
  );
}

function IdleEnvironments({ rows, currency }: { rows: Cost[]; currency: string }) {
  const { view, picture } = usePage();
  const rules = useRules(view.namespace).answer?.rules;
  const matches = matcher(view.search);
  const present = new Set([...picture.workloads.values()].map((each) => each.namespace));
  const idle = rows
    .filter(({ name, idleWeight }) => idleWeight > 0 && present.has(name) && matches(name))
    .sort((a, b) => (b.idle.cost ?? 0) - (a.idle.cost ?? 0) || b.idleWeight - a.idleWeight);
  return (
    <section class="card" aria-label="Idle environments">
      <h3>What costs most while nobody uses it{idle[0]?.idle.cost !== undefined && " (estimate)"}</h3>
      {idle.length === 0 && <p class="muted">No namespace here has been idle for 15 minutes.</p>}
      <Paged items={idle} size={6}>
        {(row) => (
          <div key={row.name} class="ranked" aria-label={row.name}>
            <To change={{ tab: "map", namespace: row.name }}>{row.name}</To>
            <span>
              <b>{amount(row.idle, currency)}</b>{" "}
              <span class="muted">idle, {number((100 * row.idleWeight) / row.weight)}% of its cost</span>
            </span>
            <div>
              {rules && <NextStep namespace={row.name} rules={rules.filter((rule) => rule.namespace === row.name)} />}
            </div>
          </div>
        )}
      </Paged>
    </section>
  );
}

function Nodes() {
  const asked = useAnswer("CostService/GetNodes", { period: PERIOD, prices: {} }, 2 * ASK_EVERY_MS);
  return (
    <section class="card" aria-label="Nodes">
      <h3>Nodes</h3>
      <Answer asked={asked}>
        {({ pools }) => (pools.length === 0 ? <p class="muted">No node is known.</p> : <Pools pools={pools} />)}
      </Answer>
    </section>
  );
}

function Pools({ pools }: { pools: NodePool[] }) {
  const shares = (pool: NodePool, resource: "cpuHours" | "memoryGibHours") =>
    pool.capacity[resource] > 0
      ? [pool.requested, pool.used]
          .map((each) => `${number((100 * each[resource]) / pool.capacity[resource])}%`)
          .join(", ")
      : "-";
  const headings = [
    "pool",
    "nodes",
    "needs now",
    "at its peak",
    "if recommended",
    "CPU requested, used",
    "memory requested, used",
  ];
  const nearlyEmpty = pools.flatMap((pool) => pool.nearlyEmpty).sort((a, b) => Number(b.spare) - Number(a.spare));
  const spare = nearlyEmpty.filter((node) => node.spare).length;
  return (
    <>
      <div class="scrolls">
        <table>
          <thead>
            <tr>
              {headings.map((each) => (
                <th>{each}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {pools.map((pool) => (
              <tr key={pool.name}>
                {[
                  pool.name || "in no pool",
                  pool.nodes,
                  pool.neededNow,
                  pool.neededAtPeak,
                  pool.neededIfRecommended,
                  shares(pool, "cpuHours"),
                  shares(pool, "memoryGibHours"),
                ].map((cell) => (
                  <td>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p>{spare === 0 ? "No node is spare." : `${counted(spare, "node")} could be drained now.`}</p>
      <Paged items={nearlyEmpty} size={6}>
        {({ name, requestedShare, spare, heldBy }) => (
          <p key={name}>
            <b>{name}</b> <span class="muted">{number(100 * requestedShare)}% requested.</span>{" "}
            {spare ? "It is spare." : `Held, as ${heldBy.join("; ")}.`}
          </p>
        )}
      </Paged>
    </>
  );
}

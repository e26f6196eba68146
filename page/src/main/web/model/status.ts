import type { Idleness, State } from "../api/types";
import { keyOf } from "./peers";
import { duration } from "./text";

/** A state, and a few words that say it along with its time. */
export interface Status {
  state: State;
  text: string;
}

/** Closer than this, an age would only show when the page last asked. */
const JUST_NOW_MS = 10_000;

/** The most callers that the API names. */
const MAX_CALLERS = 20;

const latest = (times: (string | undefined)[]) =>
  times.reduce((last, time) => Math.max(last, time ? Date.parse(time) : 0), 0);

/** Past a minute it drops the seconds, so that a map at rest is not redrawn for them. */
const rough = (ms: number) => duration(ms < 60_000 ? ms : ms - (ms % 60_000));

/** Of one workload, or of several together, which are idle only if each is. */
export function statusOf(workloads: Idleness[], now: number): Status {
  const asleep = workloads.filter((each) => each.state === "ASLEEP").length;
  if (asleep > 0) {
    return {
      state: "ASLEEP",
      text: asleep === workloads.length ? "asleep" : `${asleep} of ${workloads.length} asleep`,
    };
  }
  const active = workloads.filter((each) => each.state === "ACTIVE");
  if (active.length > 0) {
    const age = now - latest(active.map((each) => each.lastUsed));
    const when = age < JUST_NOW_MS ? "now" : `${rough(age)} ago`;
    return { state: "ACTIVE", text: isChatter(workloads) ? "active, own calls only" : `active ${when}` };
  }
  if (workloads.length === 0 || workloads.some((each) => each.state !== "IDLE")) {
    return { state: "UNKNOWN", text: "unknown" };
  }
  const age = now - latest(workloads.map((each) => each.unusedSince));
  return { state: "IDLE", text: `idle ${rough(age)}` };
}

function isChatter(workloads: Idleness[]): boolean {
  if (workloads.length < 2) return false;
  const members = new Set(workloads.map(keyOf));
  return workloads.every(
    ({ state, keptAwakeBy }) =>
      state !== "UNKNOWN" && keptAwakeBy.length < MAX_CALLERS && keptAwakeBy.every((by) => members.has(keyOf(by))),
  );
}

export function tally(workloads: Iterable<Idleness>): Map<State, number> {
  const counts = new Map<State, number>([
    ["ACTIVE", 0],
    ["IDLE", 0],
    ["UNKNOWN", 0],
  ]);
  for (const { state } of workloads) counts.set(state, (counts.get(state) ?? 0) + 1);
  return counts;
}

import type { Condition, Peer, Phase, Rule, Savings, Scheduled, State } from "../api/types";
import { isFocus, type Group, matcher } from "./groups";
import { keyOf, nameOf } from "./peers";
import { fromProto } from "./text";
import type { View } from "./view";

export const idOf = (rule: Pick<Rule, "namespace" | "name">): string => `${rule.namespace}/${rule.name}`;

export const PHASES: Record<Phase, { word: string; state: State }> = {
  PHASE_UNSPECIFIED: { word: "no status", state: "UNKNOWN" },
  AWAKE: { word: "awake", state: "ACTIVE" },
  STOPPING: { word: "stopping", state: "IDLE" },
  ASLEEP: { word: "asleep", state: "ASLEEP" },
  WAKING: { word: "waking", state: "IDLE" },
};

/** The rules that cover any of these workloads. */
export function covering(rules: Rule[], workloads: Peer[]): Rule[] {
  const keys = new Set(workloads.map(keyOf));
  return rules.filter((rule) => rule.workloads.some((each) => keys.has(keyOf(each))));
}

/** The rules that the filters leave. */
export function narrowRules(rules: Rule[], groups: Group[], view: View): Rule[] {
  const matches = matcher(view.search);
  const focus = groups.find((group) => isFocus(group, view));
  return (view.application ? covering(rules, focus?.workloads ?? []) : rules).filter((rule) =>
    [idOf(rule), ...rule.workloads.map(nameOf)].some(matches),
  );
}

export const SCHEDULED: Record<Scheduled, string> = { OFF: "awake", SLEEPING: "asleep", FORCED: "forced down" };

/** What it means that a condition is false. */
export const TROUBLES: Record<string, string | undefined> = {
  Ready: "Refused",
  Stoppable: "Can't be stopped",
  Woken: "Has not come up whole",
  Pays: "Costs more asleep than awake",
  Proxied: "Not in its Ingress's path",
  Deletable: "Won't be deleted",
};

/** Whether a condition stands in the rule's way. Not being idle is no fault. */
export const isTrouble = ({ type, status }: Condition): boolean => status === "FALSE" && Object.hasOwn(TROUBLES, type);

export interface Total {
  sleeps: number;
  hours: number;
  cpuHours: number;
  memoryGibHours: number;
  cpus: number;
  memoryGib: number;
}

export function total(all: Savings[]): Total {
  const sum = (part: (each: Savings) => number) => all.reduce((before, each) => before + part(each), 0);
  return {
    sleeps: sum((each) => each.sleeps),
    hours: sum((each) => fromProto(each.asleep)) / 3_600_000,
    cpuHours: sum((each) => each.cpuHours),
    memoryGibHours: sum((each) => each.memoryGibHours),
    cpus: sum((each) => each.cpus),
    memoryGib: sum((each) => each.memoryGib),
  };
}

/** One word for a shell, whatever it holds. */
export const quoted = (text: string): string =>
  /^\w[\w./-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

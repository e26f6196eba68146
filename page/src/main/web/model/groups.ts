import type { Application, EntryPoint, Idleness, Peer } from "../api/types";
import { byName, file, keyOf, nameOf } from "./peers";
import type { Picture } from "./picture";
import type { View } from "./view";

/** Workloads that are shown together. Each workload is in exactly one. */
export interface Group {
  id: string;
  /** An ungrouped workload is one that the controller has not placed yet. */
  kind: "application" | "standalone" | "ungrouped" | "shared";
  name: string;
  /** Empty for the shared workloads. */
  namespace: string;
  workloads: Idleness[];
  entryPoints: EntryPoint[];
  application?: Application;
}

export const applicationGroupId = (id: string): string => `application:${id}`;

export const titleOf = (group: Group): string => (group.namespace ? `${group.namespace}/${group.name}` : group.name);

/** By namespace: its applications, then its standalone workloads. The shared ones come last. */
export function groupsOf(picture: Picture): Group[] {
  const left = new Map(picture.workloads);
  const take = (peer: Peer) => {
    const workload = left.get(keyOf(peer));
    left.delete(keyOf(peer));
    return workload ?? [];
  };
  const entryPoints = new Map(picture.entryPoints.map((entry) => [keyOf(entry.peer), entry]));
  const entryOf = (peer: Peer) => entryPoints.get(keyOf(peer)) ?? { peer, hosts: [], via: [], workloads: [] };

  const groups: Group[] = [];
  const standalone = new Map<string, Idleness[]>();
  for (const application of picture.grouping.applications) {
    const { id, name, namespace } = application;
    const workloads = application.workloads.flatMap(take);
    if (application.standalone && application.entryPoints.length === 0) {
      workloads.forEach((workload) => file(standalone, namespace, workload));
    } else {
      const entryPoints = application.entryPoints.map(entryOf);
      groups.push({
        id: applicationGroupId(id),
        kind: "application",
        name,
        namespace,
        workloads,
        entryPoints,
        application,
      });
    }
  }
  const shared = picture.grouping.shared.flatMap((each) => take(each.workload));
  const ungrouped = new Map<string, Idleness[]>();
  left.forEach((workload) => file(ungrouped, workload.namespace, workload));

  const loose = (kind: Group["kind"], namespace: string, workloads: Idleness[]): Group => {
    return { id: `${kind}:${namespace}`, kind, name: kind, namespace, workloads, entryPoints: [] };
  };
  groups.sort((a, b) => byName(a.name, b.name));
  standalone.forEach((workloads, namespace) => groups.push(loose("standalone", namespace, workloads)));
  ungrouped.forEach((workloads, namespace) => groups.push(loose("ungrouped", namespace, workloads)));
  groups.sort((a, b) => byName(a.namespace, b.namespace));
  return [...groups, loose("shared", "", shared)].filter((group) => group.workloads.length > 0);
}

/** Whether a text holds the search, in any case. */
export function matcher(search: string): (text: string) => boolean {
  const wanted = search.trim().toLowerCase();
  return (text) => text.toLowerCase().includes(wanted);
}

/** Whether the view is narrowed to this group. An application goes by its own id. */
export const isFocus = (group: Group, view: View): boolean => view.application === focusOf(group);

export const focusOf = (group: Group): string => group.application?.id ?? group.id;

/** The groups that the filters leave. A search keeps an application whole, and picks from the other groups. It looks beyond the application in focus if that has no match. */
export function narrow(groups: Group[], view: View): Group[] {
  const found = narrowWithin(groups, view);
  return found.length === 0 && view.search && view.application
    ? narrowWithin(groups, { ...view, application: "" })
    : found;
}

function narrowWithin(groups: Group[], view: View): Group[] {
  const matches = matcher(view.search);
  return groups.flatMap((group) => {
    if (view.application && !isFocus(group, view)) return [];
    const workloads = group.workloads.filter((workload) => matches(nameOf(workload)));
    const entries = group.entryPoints.flatMap((entry) => [nameOf(entry.peer), ...entry.hosts]);
    if (matches(titleOf(group)) || entries.some(matches)) return group;
    if (workloads.length === 0) return [];
    return group.kind === "application" ? group : { ...group, workloads };
  });
}

import type { Application, Edge, Idleness, Peer } from "../../main/web/api/types";
import { groupsOf } from "../../main/web/model/groups";
import type { Picture } from "../../main/web/model/picture";
import { type Scene, sceneOf } from "../../main/web/model/scene";
import { readView } from "../../main/web/model/view";

export const NOW = Date.parse("2026-01-05T10:00:00Z");

export const secondsAgo = (seconds: number): string => new Date(NOW - seconds * 1000).toISOString();

/** A Deployment in shop, or an address if the name starts with a digit. */
export function peer(name: string): Peer {
  return /^\d/.test(name)
    ? { group: "", kind: "Address", namespace: "", name }
    : { group: "apps", kind: "Deployment", namespace: "shop", name };
}

export function workload(name: string, rest: Partial<Idleness> = {}): Idleness {
  return { ...peer(name), state: "IDLE", reason: "", keptAwakeBy: [], unusedSince: secondsAgo(3600), ...rest };
}

export function edge(client: string, server: string, rest: Partial<Edge> = {}): Edge {
  const counts = { connections: "1", failed: "0", open: "0", bytesToServer: "1", bytesToClient: "1" };
  return {
    client: peer(client),
    server: peer(server),
    port: 80,
    protocol: "TCP",
    via: [],
    class: "USE",
    lastSeen: secondsAgo(1),
    ...counts,
    ...rest,
  };
}

/** The scene of applications, each named for its first member, under a query. */
export function scene(members: string[][], edges: Edge[], query = ""): Scene {
  const applications = members.map((names): Application => {
    const name = names[0] ?? "";
    return {
      id: `shop/${name}`,
      namespace: "shop",
      name,
      workloads: names.map(peer),
      entryPoints: [],
      dependsOn: [],
      standalone: false,
    };
  });
  const picture: Picture = {
    now: NOW,
    edges,
    workloads: new Map(members.flat().map((name) => [`Deployment.apps/shop/${name}`, workload(name)])),
    gaps: [],
    grouping: { applications, shared: [] },
    entryPoints: [],
  };
  return sceneOf(picture, groupsOf(picture), readView(query));
}

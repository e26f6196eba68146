import type { Edge, Idleness, Peer, State } from "../api/types";
import { type Group, matcher, narrow, titleOf } from "./groups";
import { byName, file, keyOf, lastSeenOf, nameOf, pairOf } from "./peers";
import type { Picture } from "./picture";
import { statusOf, tally } from "./status";
import { counted, number, parseDuration } from "./text";
import type { View } from "./view";

/** Past this many workloads, each group is one tile. */
export const MAX_OPEN_WORKLOADS = 30;

/** Past this many, the outside peers on one side of the map that were seen longest ago share a card. */
export const MAX_OUTSIDE = 8;

export interface Card {
  id: string;
  kind: "workload" | "tile" | "entry" | "outside";
  title: string;
  caption: string;
  state?: State;
  /** It is here only as a neighbour of what the search found. */
  faint?: boolean;
}

/** Outside callers and the shared front are above the applications; the shared back and what is called, below. */
export type Band = "callers" | "front" | "middle" | "back" | "called";

export interface Box {
  id: string;
  band: Band;
  title: string;
  caption: string;
  state?: State;
  cards: Card[];
}

/** One arrow, for all edges between its ends. With none, it is where an entry point leads. */
export interface Link {
  id: string;
  from: string;
  to: string;
  edges: Edge[];
  /** Both ends are in one box. */
  inner: boolean;
}

export interface Scene {
  boxes: Box[];
  links: Link[];
  tiled: boolean;
}

export const hasGoneEnd = (edge: Edge): boolean => edge.clientGone ?? edge.serverGone ?? false;

export function filterEdges(picture: Picture, view: View): Edge[] {
  const oldest = picture.now - (parseDuration(view.since) ?? Infinity);
  return picture.edges.filter(
    (edge) => view.classes.includes(edge.class) && lastSeenOf(edge) >= oldest && (view.gone || !hasGoneEnd(edge)),
  );
}

/** What the map shows: the groups that the filters leave, and whatever those talk to. */
export function sceneOf(picture: Picture, all: Group[], view: View): Scene {
  const matches = matcher(view.search);
  const chosen = narrow(all, view);
  const subjects = new Set(chosen.flatMap((group) => soughtIn(group, matches).map(keyOf)));
  const isSubject = (peer: Peer) =>
    subjects.has(keyOf(peer)) || (!view.application && !picture.workloads.has(keyOf(peer)) && matches(nameOf(peer)));
  const edges = filterEdges(picture, view).filter((edge) => isSubject(edge.client) || isSubject(edge.server));
  const ends = new Ends(edges);

  const whole = new Set(chosen.map((group) => group.id));
  const isShown = (workload: Idleness) => subjects.has(keyOf(workload)) || ends.has(keyOf(workload));
  const groups = all
    .map((group) => ({ group, workloads: group.workloads.filter(isShown) }))
    .filter(({ workloads }) => workloads.length > 0);
  const tiled =
    groups.reduce((sum, { workloads }) => sum + workloads.length, 0) > MAX_OPEN_WORKLOADS && groups.length > 1;

  const stage = new Stage();
  const cardOf = (workload: Idleness, group: Group): Card => ({
    id: keyOf(workload),
    kind: "workload",
    title: group.kind === "shared" ? nameOf(workload) : workload.name,
    ...captioned([workload], picture.now),
    faint: !matches(nameOf(workload)) && !matches(titleOf(group)),
  });
  for (const { group, workloads } of groups) {
    if (group.kind === "shared") {
      for (const workload of workloads) {
        const band = ends.mostlyCalls(keyOf(workload)) ? "front" : "back";
        stage.add({ id: `shared:${band}`, band, title: "Shared", caption: "" }, cardOf(workload, group));
      }
    } else if (tiled && !(whole.has(group.id) && chosen.length === 1)) {
      const tile: Card = { id: group.id, kind: "tile", title: titleOf(group), ...summary(group, picture.now) };
      stage.add({ id: "tiles", band: "middle", title: "Applications", caption: "" }, tile, workloads.map(keyOf));
    } else {
      const box = { id: group.id, band: "middle" as const, title: titleOf(group), ...summary(group, picture.now) };
      for (const entry of whole.has(group.id) ? group.entryPoints : []) {
        const id = `${keyOf(entry.peer)}@${group.id}`; // one Ingress may lead to several applications
        const more = entry.hosts.length > 1 ? ` +${entry.hosts.length - 1}` : "";
        stage.add(box, {
          id,
          kind: "entry",
          title: (entry.hosts[0] ?? entry.peer.name) + more,
          caption: entry.peer.kind,
        });
        const members = new Set(workloads.map(keyOf));
        entry.workloads.map(keyOf).forEach((to) => members.has(to) && stage.link(id, to, true));
      }
      workloads.forEach((workload) => stage.add(box, cardOf(workload, group)));
    }
  }
  addOutside(stage, ends, view);
  edges.forEach((edge) => stage.connect(edge));
  return { boxes: [...stage.boxes.values()], links: [...stage.links.values()], tiled };
}

/** A search shows an application whole, unless that is too large to find anything in. */
function soughtIn({ workloads }: Group, matches: (text: string) => boolean): Idleness[] {
  const found = workloads.length > MAX_OPEN_WORKLOADS ? workloads.filter((each) => matches(nameOf(each))) : [];
  return found.length > 0 ? found : workloads;
}

function captioned(workloads: Idleness[], now: number): { caption: string; state: State } {
  const { state, text } = statusOf(workloads, now);
  return { state, caption: text };
}

/** Only an application has one state. Of any other group, it says how many are idle or asleep. */
export function summary(group: Group, now: number): { caption: string; state?: State } {
  if (group.kind === "application") return captioned(group.workloads, now);
  const counts = tally(group.workloads);
  const asleep = counts.get("ASLEEP");
  const idle = `${number(counts.get("IDLE") ?? 0)} of ${number(group.workloads.length)} idle`;
  return { caption: asleep ? `${idle}, ${number(asleep)} asleep` : idle };
}

function addOutside(stage: Stage, ends: Ends, view: View): void {
  const sides = new Map<Band, End[]>();
  for (const end of ends.all()) {
    if (!stage.has(end.id)) file(sides, ends.mostlyCalls(end.id) ? "callers" : "called", end);
  }
  const matches = matcher(view.search);
  const rank = (end: End) => (matches(nameOf(end.peer)) ? 3 : 0) + (end.gone ? 0 : end.peer.kind === "Address" ? 1 : 2);
  sides.forEach((side, band) => {
    const box = { id: `outside:${band}`, band, title: band === "callers" ? "Callers" : "Called", caption: "" };
    // By the minute, or cards would swap places with each report.
    const minute = (end: End) => Math.floor(end.lastSeen / 60_000);
    side.sort((a, b) => rank(b) - rank(a) || minute(b) - minute(a) || byName(a.id, b.id));
    const rest = side.length > MAX_OUTSIDE ? side.splice(MAX_OUTSIDE - 1) : [];
    for (const { id, peer, gone } of side.sort((a, b) => byName(a.id, b.id))) {
      const place = gone ? "gone from" : peer.kind === "Service" ? "Service in" : "in";
      stage.add(box, {
        id,
        kind: "outside",
        title: peer.name,
        caption: peer.namespace ? `${place} ${peer.namespace}` : peer.kind,
      });
    }
    if (rest.length > 0) {
      const card: Card = {
        id: `more:${band}`,
        kind: "outside",
        title: counted(rest.length, "other"),
        caption: "search to find one",
      };
      stage.add(
        box,
        card,
        rest.map((end) => end.id),
      );
    }
  });
}

interface End {
  id: string;
  peer: Peer;
  gone: boolean;
  /** Edges out, less edges in. */
  balance: number;
  lastSeen: number;
}

/** The peers at the ends of some edges. */
class Ends {
  private readonly ends = new Map<string, End>();

  constructor(edges: Edge[]) {
    for (const edge of edges) {
      this.note(edge.client, edge.clientGone ?? false, 1, lastSeenOf(edge));
      this.note(edge.server, edge.serverGone ?? false, -1, lastSeenOf(edge));
    }
  }

  private note(peer: Peer, gone: boolean, direction: number, seen: number): void {
    const id = keyOf(peer);
    const end = this.ends.get(id) ?? { id, peer, gone, balance: 0, lastSeen: 0 };
    end.balance += direction;
    end.lastSeen = Math.max(end.lastSeen, seen);
    this.ends.set(id, end);
  }

  has(id: string): boolean {
    return this.ends.has(id);
  }

  mostlyCalls(id: string): boolean {
    return (this.ends.get(id)?.balance ?? -1) >= 0;
  }

  all(): Iterable<End> {
    return this.ends.values();
  }
}

/** A scene in the making. */
class Stage {
  readonly boxes = new Map<string, Box>();
  readonly links = new Map<string, Link>();
  private readonly places = new Map<string, { card: Card; box: Box }>();

  /** The card stands for these peers. */
  add(head: Omit<Box, "cards">, card: Card, peers = [card.id]): void {
    const box = this.boxes.get(head.id) ?? { ...head, cards: [] };
    this.boxes.set(box.id, box);
    box.cards.push(card);
    peers.forEach((peer) => this.places.set(peer, { card, box }));
  }

  has(peer: string): boolean {
    return this.places.has(peer);
  }

  link(from: string, to: string, inner: boolean): Link {
    const id = pairOf(from, to);
    const link = this.links.get(id) ?? { id, from, to, edges: [], inner };
    this.links.set(id, link);
    return link;
  }

  connect(edge: Edge): void {
    const client = this.places.get(keyOf(edge.client));
    const server = this.places.get(keyOf(edge.server));
    if (!client || !server || (client.card === server.card && client.card.kind !== "workload")) return;
    // Every member calls DNS, so a box has one arrow to each card below the applications.
    const below = server.box.band === "back" || server.box.band === "called";
    const asBox = below && client.box.band === "middle" && client.card.kind === "workload";
    const inner = client.box === server.box && client.card.kind === "workload";
    // Tiles are many and alike, so they share their arrows to what is around them.
    const end = ({ card, box }: typeof client) => (card.kind === "tile" && client.box !== server.box ? box : card).id;
    this.link(asBox ? client.box.id : end(client), end(server), inner).edges.push(edge);
  }
}

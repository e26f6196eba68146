// Places a scene with no physics and no chance: the same scene always looks the same, and the time is near linear.
import { byName, file } from "../model/peers";
import { type Band, type Box, type Card, type Link, type Scene } from "../model/scene";

export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

const CARD_HEIGHT = 46;
const BOX_HEAD = 48;
const PADDING = 16;
const CARD_GAP = 14;
const LAYER_GAP = 34;
const BOX_GAP = 26;
const BAND_GAP = 56;

/** The two lowest share a row, or an arrow to one would seem to come from the other. */
const ROWS: Band[][] = [["callers"], ["front"], ["middle"], ["back", "called"]];

/** Width to height, as in a usual window. */
const ASPECT = 1.6;

interface Placed {
  box: Box;
  width: number;
  height: number;
  cards: Map<string, Rect>;
}

/** The rectangle of each box and each card, by id. */
export function layOut(scene: Scene): Map<string, Rect> {
  const calls = new Map<string, Link[]>();
  scene.links.forEach((link) => link.inner && link.from !== link.to && file(calls, link.from, link));
  const bands = new Map<Band, Placed[]>();
  const bandOf = placer(scene);
  scene.boxes.forEach((box) => file(bands, bandOf(box), fill(box, calls)));

  const rects = new Map<string, Rect>();
  let top = 0;
  for (const row of ROWS.flatMap((each) => shelve(each.flatMap((band) => bands.get(band) ?? [])))) {
    let left = -(row.reduce((sum, { width }) => sum + width + BOX_GAP, 0) - BOX_GAP) / 2;
    for (const { box, width, height, cards } of row) {
      rects.set(box.id, { x: left, y: top, width, height });
      cards.forEach((rect, id) => rects.set(id, { ...rect, x: left + rect.x, y: top + rect.y }));
      left += width + BOX_GAP;
    }
    top += Math.max(...row.map(({ height }) => height)) + BAND_GAP;
  }
  return rects;
}

/** Clears the applications' row: one that only calls others goes above it, and loose workloads with no arrow below. */
function placer({ boxes, links }: Scene): (box: Box) => Band {
  const homes = new Map(boxes.flatMap((box) => [box, ...box.cards].map(({ id }) => [id, box] as const)));
  const outer = links
    .map((link) => ({ from: homes.get(link.from), to: homes.get(link.to) }))
    .filter(({ from, to }) => from !== to);
  const called = new Set(outer.map(({ to }) => to));
  const calling = new Set(outer.map(({ from }) => from));
  const callingPeers = new Set(outer.filter(({ to }) => to?.band === "middle").map(({ from }) => from));
  return (box) => {
    if (box.band !== "middle" || called.has(box)) return box.band;
    if (callingPeers.has(box)) return "front";
    return box.state || calling.has(box) ? "middle" : "called";
  };
}

/** Breaks boxes into rows, in their order. */
function shelve(boxes: Placed[]): Placed[][] {
  const area = boxes.reduce((sum, { width, height }) => sum + (width + BOX_GAP) * (height + BAND_GAP), 0);
  const limit = Math.max(Math.sqrt(area * ASPECT) * 1.2, 1_500);
  const rows: Placed[][] = [];
  let used = Infinity;
  for (const box of boxes) {
    if (used + box.width > limit) {
      rows.push([]);
      used = 0;
    }
    rows.at(-1)?.push(box);
    used += box.width + BOX_GAP;
  }
  return rows;
}

/** Places a box's cards in layers, each caller above what it calls. A long layer wraps. */
function fill(box: Box, calls: Map<string, Link[]>): Placed {
  const layers = layersOf(box.cards, calls);
  const size = { width: widthFor(box.cards.filter((card) => card.kind !== "entry")), height: CARD_HEIGHT };
  const pitch = size.width + CARD_GAP;
  const square = Math.ceil(Math.sqrt((box.cards.length * ASPECT * (size.height + CARD_GAP)) / pitch));
  const most = Math.max(square, box.band !== "middle" ? 8 : layers.length > 1 ? 4 : 1);
  const columns = Math.min(most, Math.max(...layers.map((layer) => layer.length)));

  const entries = new Map(box.cards.filter((card) => card.kind === "entry").map((card) => [card.id, card]));
  const cards = new Map<string, Rect>();
  let y = box.caption ? BOX_HEAD : BOX_HEAD - 14;
  for (const layer of layers) {
    for (let start = 0; start < layer.length; start += columns) {
      const row = layer.slice(start, start + columns);
      const indent = layers.length > 1 ? ((columns - row.length) * pitch) / 2 : 0;
      row.forEach((id, column) => cards.set(id, { x: PADDING + indent + column * pitch, y, ...size }));
      const lone = row.length === 1 && layers.length > 1 && entries.get(row[0] ?? "");
      if (lone) {
        const width = Math.min(widthFor([lone]), columns * pitch - CARD_GAP);
        cards.set(lone.id, { ...size, x: PADDING + indent - (width - size.width) / 2, y, width });
      }
      y += size.height + CARD_GAP;
    }
    y += LAYER_GAP - CARD_GAP;
  }
  return { box, cards, width: columns * pitch - CARD_GAP + 2 * PADDING, height: y - LAYER_GAP + PADDING };
}

/** Enough for the longest name, within limits. */
function widthFor(cards: Card[]): number {
  const longest = cards.reduce((most, card) => Math.max(most, card.title.length), 0);
  return Math.min(Math.max(longest * 7.5 + 24, 140), 220);
}

/** In a deep chain, or a tangle, the longest path would make a box of one tall column. */
const MAX_LAYERS = 10;

function layersOf(cards: Card[], calls: Map<string, Link[]>): string[][] {
  const callees = (id: string) => (calls.get(id) ?? []).map((link) => link.to).sort(byName);
  const called = new Set(cards.flatMap((card) => callees(card.id)));
  const ids = cards.map((card) => card.id);
  const order = callersFirst([...ids.filter((id) => !called.has(id)), ...ids], callees);

  const position = new Map(order.map((id, index) => [id, index]));
  const depth = new Map<string, number>();
  const callers = new Map<string, string[]>();
  order.forEach((id, index) => {
    for (const callee of callees(id)) {
      if ((position.get(callee) ?? 0) < index) continue; // it closes a cycle
      depth.set(callee, Math.max(depth.get(callee) ?? 0, (depth.get(id) ?? 0) + 1));
      file(callers, callee, id);
    }
  });
  const squeeze = Math.min(1, (MAX_LAYERS - 1) / Math.max(1, ...depth.values()));
  const byDepth = new Map<number, string[]>();
  ids.forEach((id) => file(byDepth, Math.ceil((depth.get(id) ?? 0) * squeeze - 1e-9), id));

  // Each card goes below the middle of its callers, which avoids most crossings.
  const across = new Map<string, number>();
  return [...byDepth]
    .sort(([a], [b]) => a - b)
    .map(([, layer]) => {
      const pull = (id: string) => {
        const above = (callers.get(id) ?? []).map((caller) => across.get(caller) ?? 0);
        return above.reduce((sum, x) => sum + x, 0) / Math.max(1, above.length);
      };
      const pulls = new Map(layer.map((id) => [id, pull(id)]));
      layer.sort((a, b) => (pulls.get(a) ?? 0) - (pulls.get(b) ?? 0));
      layer.forEach((id, index) => across.set(id, index - (layer.length - 1) / 2));
      return layer;
    });
}

/** A depth-first order in which only the calls that close a cycle point backwards. It uses no recursion. */
function callersFirst(starts: string[], callees: (id: string) => string[]): string[] {
  const seen = new Set<string>();
  const finished: string[] = [];
  const path: { id?: string; next: string[] }[] = [{ next: [...starts].reverse() }];
  for (let step = path.at(-1); step; step = path.at(-1)) {
    const id = step.next.pop();
    if (id === undefined) {
      path.pop();
      if (step.id !== undefined) finished.push(step.id);
    } else if (!seen.has(id)) {
      seen.add(id);
      path.push({ id, next: callees(id) });
    }
  }
  return finished.reverse();
}

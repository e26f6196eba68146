// Places a scene with ELK's layered algorithm, which also routes the arrows around the cards. It draws on no chance.
import ELK, { type ElkExtendedEdge, type ElkNode, type ElkPoint } from "elkjs/lib/elk.bundled.js";
import { byName } from "../model/peers";
import type { Band, Box, Card, Link, Scene } from "../model/scene";

export interface Rect extends ElkPoint {
  width: number;
  height: number;
}

/** By id: where each box and each card is, and the corners of each routed arrow from its start to its end. */
export interface Layout {
  rects: Map<string, Rect>;
  routes: Map<string, ElkPoint[]>;
}

/** Past these, arrows would hide the map and take seconds to route, so only those of the selection are drawn. */
const MAX_INNER_LINKS = 150;
const MAX_OUTER_LINKS = 30;

const CARD_HEIGHT = 46;
const BOX_HEAD = 48;
const PADDING = 16;
const CARD_GAP = 14;
const BANDS: Band[] = ["callers", "front", "middle", "back", "called"];
/** Width to height, as in a usual window. */
const ASPECT = 1.6;
/** What a row of boxes, or of tiles, should fit in. */
const ROW_WIDTH = 1_200;

const SPACING = {
  "elk.spacing.nodeNode": "20",
  "elk.spacing.edgeNode": "10",
  "elk.spacing.edgeEdge": "6",
  "elk.layered.spacing.nodeNodeBetweenLayers": "26",
  "elk.layered.spacing.edgeNodeBetweenLayers": "12",
  "elk.layered.spacing.edgeEdgeBetweenLayers": "6",
  "elk.layered.nodePlacement.bk.fixedAlignment": "BALANCED",
};

const elk = new ELK();

/** Those that are always drawn. */
export function routedLinks({ links }: Scene): Link[] {
  const inner = links.filter((link) => link.inner).length;
  return links.filter((link) => (link.inner ? inner <= MAX_INNER_LINKS : links.length - inner <= MAX_OUTER_LINKS));
}

/** All that a layout depends on, in an order of its own: equal graphs are laid out alike. */
export function graphOf(scene: Scene): ElkNode {
  const byId = (a: { id: string }, b: { id: string }) => byName(a.id, b.id);
  const links = routedLinks(scene)
    .filter((link) => link.from !== link.to)
    .sort(byId);
  const ends = new Set(links.flatMap((link) => [link.from, link.to]));
  const boxes = [...scene.boxes].sort((a, b) => BANDS.indexOf(a.band) - BANDS.indexOf(b.band) || byId(a, b));
  const edges = links.map((link): ElkExtendedEdge => ({ id: link.id, sources: [link.from], targets: [link.to] }));
  const children = boxes.map((box) => nodeOf(box, ends));
  const widest = Math.max(1, ...children.map((each) => each.width ?? 2.5 * (each.children?.[0]?.width ?? 0)));
  return {
    id: "map",
    layoutOptions: {
      "elk.algorithm": "layered",
      "elk.direction": "DOWN",
      "elk.hierarchyHandling": "INCLUDE_CHILDREN",
      "elk.json.shapeCoords": "ROOT",
      "elk.json.edgeCoords": "ROOT",
      ...SPACING,
      ...wrappedAt(Math.max(3, Math.floor(ROW_WIDTH / widest))),
    },
    children,
    edges: [...edges, ...(links.some((link) => !link.inner) ? [] : bandOrder(boxes))],
  };
}

const wrappedAt = (count: number) => ({
  "elk.layered.layering.strategy": "COFFMAN_GRAHAM",
  "elk.layered.layering.coffmanGraham.layerBound": String(count),
});

/** Where no arrow between boxes is drawn, unseen ones keep callers above what they call. */
function bandOrder(boxes: Box[]): ElkExtendedEdge[] {
  const bands = BANDS.map((band) => boxes.filter((box) => box.band === band)).filter((band) => band.length > 0);
  return bands
    .slice(1)
    .flatMap((lower, index) =>
      (bands[index] ?? []).flatMap((from) =>
        lower.map((to) => ({ id: `order ${from.id} ${to.id}`, sources: [from.id], targets: [to.id] })),
      ),
    );
}

/** A box that no arrow enters is a grid in the order of its cards, whatever its size. */
function nodeOf({ id, cards, caption }: Box, ends: Set<string>): ElkNode {
  const top = caption ? BOX_HEAD : BOX_HEAD - 14;
  const width = widthFor(cards.filter((card) => card.kind !== "entry"));
  const sorted = [...cards].sort((a, b) => byName(a.id, b.id));
  const square = Math.ceil(Math.sqrt((cards.length * ASPECT * (CARD_HEIGHT + CARD_GAP)) / (width + CARD_GAP)));
  if (cards.some((card) => ends.has(card.id))) {
    return {
      id,
      layoutOptions: {
        "elk.padding": `[top=${top},left=${PADDING},bottom=${PADDING},right=${PADDING}]`,
        ...SPACING,
        ...wrappedAt(Math.max(square, 4)),
      },
      children: sorted.map((card) => ({
        id: card.id,
        width: card.kind === "entry" ? widthFor([card]) : width,
        height: CARD_HEIGHT,
      })),
    };
  }
  const fitting = Math.floor(ROW_WIDTH / (width + CARD_GAP));
  const columns = Math.min(cards.length, cards.length > 100 ? square : Math.min(fitting, Math.max(square, 2)));
  const grid = sorted.map((card, index) => ({
    id: card.id,
    x: PADDING + (index % columns) * (width + CARD_GAP),
    y: top + Math.floor(index / columns) * (CARD_HEIGHT + CARD_GAP),
    width,
    height: CARD_HEIGHT,
  }));
  return {
    id,
    width: columns * (width + CARD_GAP) - CARD_GAP + 2 * PADDING,
    height: top + Math.ceil(cards.length / columns) * (CARD_HEIGHT + CARD_GAP) - CARD_GAP + PADDING,
    grid,
  } as GridNode;
}

/** ELK passes its `grid` over. */
type GridNode = ElkNode & { grid?: (Rect & { id: string })[] };

/** Enough for the longest name, within limits. */
function widthFor(cards: Card[]): number {
  const longest = cards.reduce((most, card) => Math.max(most, card.title.length), 0);
  return Math.round(Math.min(Math.max(longest * 8.2 + 24, 140), 270));
}

/** It is moved so that most of what was in `before` stays where it was. */
export async function layOut(graph: ElkNode, before?: Layout): Promise<Layout> {
  const { children = [], edges = [] } = await elk.layout(graph);
  const rects = new Map<string, Rect>();
  const note = ({ id, x = 0, y = 0, width = 0, height = 0 }: ElkNode) => rects.set(id, { x, y, width, height });
  for (const box of children as GridNode[]) {
    [box, ...(box.children ?? [])].forEach(note);
    box.grid?.forEach((card) => note({ ...card, x: card.x + (box.x ?? 0), y: card.y + (box.y ?? 0) }));
  }
  const routes = new Map(
    edges.map(({ id, sections = [] }) => [
      id,
      sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [startPoint, ...bendPoints, endPoint]),
    ]),
  );
  const [dx = 0, dy = 0] = (["x", "y"] as const).map((axis) => {
    const moves = [...rects].flatMap(([id, rect]) => {
      const old = before?.rects.get(id);
      return old ? old[axis] - rect[axis] : [];
    });
    return moves.sort((a, b) => a - b)[moves.length >> 1];
  });
  const moved = <P extends ElkPoint>(point: P): P => ({ ...point, x: point.x + dx, y: point.y + dy });
  return {
    rects: new Map([...rects].map(([id, rect]) => [id, moved(rect)])),
    routes: new Map([...routes].map(([id, points]) => [id, points.map(moved)])),
  };
}

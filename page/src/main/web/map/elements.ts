import type { ElementDefinition } from "cytoscape";
import type { ElkPoint } from "elkjs";
import { keyOf } from "../model/peers";
import type { Link, Scene } from "../model/scene";
import { distinctParts } from "../model/text";
import { type Layout, type Rect, routedLinks } from "./layout";

export type Element = ElementDefinition & { data: { id: string } };

/** Shortens a text to a width in pixels, in the font of a title or of a caption. It keeps what is at `telling`. */
export type Shorten = (text: string, width: number, role: "title" | "caption", telling?: number) => string;

/** An arrow from a box is also that of each workload whose edges it stands for. */
const touches = (link: Link, id: string) =>
  id !== "" &&
  (link.id === id ||
    link.from === id ||
    link.to === id ||
    (!link.inner && link.edges.some((edge) => keyOf(edge.client) === id)));

export function drawnLinks(scene: Scene, selected: string): Link[] {
  const routed = new Set(routedLinks(scene));
  return scene.links.filter((link) => routed.has(link) || touches(link, selected));
}

/** A scene as Cytoscape's elements. A node has one label, so each text is a node of its own that takes no clicks. */
export function elementsOf(scene: Scene, { rects, routes }: Layout, selected: string, shorten: Shorten): Element[] {
  const distinct = distinctParts(scene.boxes.flatMap((box) => [box, ...box.cards]).map((each) => each.title));
  const elements: Element[] = [];
  const add = (id: string, classes: (string | false | undefined)[], x: number, y: number, data: object) =>
    elements.push({ data: { id, ...data }, classes: classes.filter(Boolean).join(" "), position: { x, y } });
  const shape = (id: string, classes: (string | false | undefined)[], { x, y, width, height }: Rect) =>
    add(id, [...classes, id === selected && "chosen"], x + width / 2, y + height / 2, { width, height });

  for (const box of scene.boxes) {
    const rect = rects.get(box.id);
    if (!rect) continue;
    shape(box.id, ["box", box.band, box.state], rect);
    const left = rect.x + 16;
    add(`title ${box.id}`, ["text", "title", "heading", box.band], left, rect.y + 18, {
      text: shorten(box.title, rect.width - 30, "title", distinct.get(box.title)),
    });
    add(`caption ${box.id}`, ["text", "caption", "heading", box.state], left, rect.y + 34, { text: box.caption });
    for (const { id, kind, title, caption, state, faint } of box.cards) {
      const card = rects.get(id);
      if (!card) continue;
      const dim = faint && "faint";
      const room = card.width - 22;
      shape(id, ["card", kind, state, dim], card);
      add(`title ${id}`, ["text", "title", dim], card.x + 12, card.y + 16, {
        text: shorten(title, room, "title", distinct.get(title)),
      });
      add(`caption ${id}`, ["text", "caption", state, dim], card.x + 12, card.y + 32, {
        text: shorten(caption, room, "caption"),
      });
    }
  }
  for (const link of drawnLinks(scene, selected)) {
    const route = routeOf(routes.get(link.id), rects.get(link.from), rects.get(link.to));
    const classes = [kindOf(link), link.inner ? "inner" : "outer", touches(link, selected) && "chosen"];
    classes.push(
      route ? "routed" : link.from !== link.to && "direct",
      route !== undefined && "weights" in route && "bent",
    );
    elements.push({
      data: { id: link.id, source: link.from, target: link.to, ...route },
      classes: classes.filter(Boolean).join(" "),
    });
  }
  return elements;
}

function kindOf({ edges }: Link): string {
  if (edges.length === 0) return "route";
  if (edges.every((edge) => edge.failed !== "0" && edge.connections === "0" && edge.open === "0")) return "failing";
  return edges.some((edge) => edge.class === "USE") ? "use" : "uncounted";
}

/** Cytoscape takes its ends from the nodes' middles, and its corners along and across the line between those ends. */
function routeOf(points: ElkPoint[] | undefined, from: Rect | undefined, to: Rect | undefined) {
  const [start, end] = [points?.[0], points?.at(-1)];
  if (!points || !start || !end || !from || !to) return undefined;
  const offset = ({ x, y }: ElkPoint, rect: Rect) =>
    `${(x - rect.x - rect.width / 2).toFixed(1)}px ${(y - rect.y - rect.height / 2).toFixed(1)}px`;
  const ends = { start: offset(start, from), end: offset(end, to) };
  const [dx, dy] = [end.x - start.x, end.y - start.y];
  const length = Math.hypot(dx, dy);
  const corners = points.slice(1, -1).map(({ x, y }) => ({ x: x - start.x, y: y - start.y }));
  return corners.length === 0
    ? ends
    : {
        ...ends,
        weights: corners.map(({ x, y }) => (x * dx + y * dy) / length ** 2),
        distances: corners.map(({ x, y }) => (y * dx - x * dy) / length),
      };
}

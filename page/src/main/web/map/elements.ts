import type { ElementDefinition } from "cytoscape";
import { keyOf } from "../model/peers";
import type { Link, Scene } from "../model/scene";
import { layOut, type Rect } from "./layout";

/** Past these, arrows would hide the map, so only those of the selection are drawn. */
const MAX_INNER_LINKS = 400;
const MAX_OUTER_LINKS = 60;

export type Element = ElementDefinition & { data: { id: string } };

/** Shortens a text to a width in pixels, in the font of a title or of a caption. */
export type Shorten = (text: string, width: number, role: "title" | "caption") => string;

/** An arrow from a box is also that of each workload whose edges it stands for. */
const touches = (link: Link, id: string) =>
  id !== "" &&
  (link.id === id ||
    link.from === id ||
    link.to === id ||
    (!link.inner && link.edges.some((edge) => keyOf(edge.client) === id)));

export function drawnLinks(scene: Scene, selected: string): Link[] {
  const inner = scene.links.filter((link) => link.inner).length;
  const fits = (link: Link) => (link.inner ? inner <= MAX_INNER_LINKS : scene.links.length - inner <= MAX_OUTER_LINKS);
  return scene.links.filter((link) => fits(link) || touches(link, selected));
}

/** A scene as Cytoscape's elements. A node has one label, so each text is a node of its own that takes no clicks. */
export function elementsOf(scene: Scene, selected: string, shorten: Shorten): Element[] {
  const rects = layOut(scene);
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
      text: shorten(box.title, rect.width - 30, "title"),
    });
    add(`caption ${box.id}`, ["text", "caption", "heading", box.state], left, rect.y + 34, { text: box.caption });
    for (const { id, kind, title, caption, state, faint } of box.cards) {
      const card = rects.get(id);
      if (!card) continue;
      const dim = faint && "faint";
      const room = card.width - 22;
      shape(id, ["card", kind, state, dim], card);
      add(`title ${id}`, ["text", "title", dim], card.x + 12, card.y + 16, { text: shorten(title, room, "title") });
      add(`caption ${id}`, ["text", "caption", state, dim], card.x + 12, card.y + 32, {
        text: shorten(caption, room, "caption"),
      });
    }
  }
  const boxes = new Set(scene.boxes.map((box) => box.id));
  for (const link of drawnLinks(scene, selected)) {
    const classes = [kindOf(link), link.inner ? "inner" : "outer", touches(link, selected) ? "chosen" : ""];
    const bend = link.inner && link.from !== link.to ? bendOf(link, rects) : 0;
    if (boxes.has(link.from)) classes.push("bundle");
    if (bend !== 0) classes.push("bent");
    elements.push({
      data: { id: link.id, source: link.from, target: link.to, bend },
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

/** How far an arrow bows out, so as not to pass behind the cards that lie straight between its ends. */
function bendOf(link: Link, rects: Map<string, Rect>): number {
  const from = rects.get(link.from);
  const to = rects.get(link.to);
  if (!from || !to) return 0;
  return from.x === to.x && Math.abs(from.y - to.y) > 2.5 * from.height ? from.width + 20 : 0;
}

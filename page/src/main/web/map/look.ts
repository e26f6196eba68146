import type { StylesheetJson } from "cytoscape";
import { abridged } from "../model/text";
import type { Shorten } from "./elements";

const FONTS = { title: { size: 13, weight: 600 }, caption: { size: 11.5, weight: 400 } };

/** The map's styles, in the colours and the font that the page's theme has now. */
export function lookOf(container: HTMLElement): StylesheetJson {
  const theme = getComputedStyle(container);
  const colour = (name: string) => theme.getPropertyValue(`--${name}`).trim();
  const line = (name: string) => ({ "line-color": colour(name), "target-arrow-color": colour(name) });
  const font = (role: keyof typeof FONTS) => ({ "font-size": FONTS[role].size, "font-weight": FONTS[role].weight });
  const styles: Record<string, object> = {
    core: { "active-bg-opacity": 0 },
    "node, edge": { "z-index-compare": "manual", "overlay-opacity": 0 },
    ".box, .card": { shape: "round-rectangle", width: "data(width)", height: "data(height)", "border-width": 1 },
    ".box": { "corner-radius": 14, "background-color": colour("box"), "border-color": colour("line"), "z-index": 0 },
    ".box.callers, .box.called": {
      "background-opacity": 0,
      "border-style": "dashed",
      "border-color": colour("line-strong"),
    },
    ".card": {
      "corner-radius": 8,
      "background-color": colour("surface"),
      "border-color": colour("line-strong"),
      "z-index": 3,
    },
    ".card.entry": { "corner-radius": 22, "border-color": colour("muted") },
    ".card.UNKNOWN": { "border-style": "dashed", "border-color": colour("unknown") },
    ".text": {
      width: 1,
      height: 1,
      "background-opacity": 0,
      events: "no",
      label: "data(text)",
      "text-halign": "right",
      "text-valign": "center",
      "font-family": theme.fontFamily,
      "min-zoomed-font-size": 4,
      "z-index": 4,
    },
    ".heading": { "text-background-color": colour("box"), "text-background-opacity": 1, "text-background-padding": 1 },
    ".heading.callers, .heading.called": { "text-background-color": colour("ground") },
    ".title": { ...font("title"), color: colour("text") },
    ".caption": { ...font("caption"), color: colour("muted") },
  };
  for (const state of ["ACTIVE", "IDLE", "ASLEEP"]) {
    const name = state.toLowerCase();
    styles[`.card.${state}`] = { "background-color": colour(`${name}-fill`), "border-color": colour(`${name}-line`) };
    styles[`.caption.${state}`] = { color: colour(name) };
  }
  Object.assign(styles, {
    ".card.ASLEEP": { ...styles[".card.ASLEEP"], "border-style": "double", "border-width": 4 },
    ".faint": { opacity: 0.45 },
    "node.chosen": { "border-width": 2.5, "border-style": "solid", "border-color": colour("text") },
    edge: {
      ...line("arrow"),
      width: 1.5,
      "curve-style": "bezier",
      "target-arrow-shape": "triangle",
      "arrow-scale": 0.9,
      "z-index": 1,
    },
    "edge.outer": { opacity: 0.6 },
    "edge.routed": { "curve-style": "straight", "source-endpoint": "data(start)", "target-endpoint": "data(end)" },
    "edge.bent": {
      "curve-style": "round-segments",
      "edge-distances": "endpoints",
      "segment-weights": "data(weights)",
      "segment-distances": "data(distances)",
      "segment-radii": 6,
    },
    "edge:loop": { "loop-direction": "90deg", "loop-sweep": "-25deg", "control-point-step-size": 72 },
    "edge.route": { "line-style": "dotted", "target-arrow-shape": "none", events: "no" },
    "edge.uncounted": { "line-style": "dashed", width: 1.2 },
    "edge.chosen": { ...line("text"), opacity: 0.9, width: 1.8, "z-index": 2 },
    // One that has no route passes over the cards, so that it can't be read as ending at one of them.
    "edge.direct": { "z-index": 5 },
    "edge.failing": { ...line("danger"), opacity: 1 },
  });
  return Object.entries(styles).map(([selector, style]) => ({ selector, style }));
}

export function shortener(container: HTMLElement): Shorten {
  const ruler = document.createElement("canvas").getContext("2d");
  const family = getComputedStyle(container).fontFamily;
  const known = new Map<string, string>();
  return (text, width, role, telling) => {
    const key = `${width} ${role} ${telling ?? 0} ${text}`;
    let short = known.get(key);
    if (short === undefined && ruler) {
      ruler.font = `${FONTS[role].weight} ${FONTS[role].size}px ${family}`;
      short = text;
      for (
        let keep = Math.min(text.length, Math.floor(width / 3)) - 1;
        keep > 1 && ruler.measureText(short).width > width;
        keep--
      ) {
        short = abridged(text, keep, telling);
      }
      if (known.size > 20_000) known.clear();
      known.set(key, short);
    }
    return short ?? text;
  };
}

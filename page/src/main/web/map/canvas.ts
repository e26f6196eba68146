import cytoscape, { type Core, type EventObjectNode } from "cytoscape";
import type { Scene } from "../model/scene";
import { type Element, elementsOf, type Shorten } from "./elements";
import { graphOf, type Layout, layOut } from "./layout";
import { lookOf, shortener } from "./look";

const MARGIN = 28;
const LARGEST_FIT = 1.15;
/** Names are 10 pixels high at this. A map that would be smaller is shown from its top, unless the user asks for all. */
const READABLE = 0.8;

/** Draws scenes, and changes only what differs from the last. It keeps all in view until the user moves the map. */
export class Canvas {
  private readonly graph: Core;
  private readonly shorten: Shorten;
  private readonly sizes: ResizeObserver;
  private drawn = new Map<string, string>();
  private moved = false;
  private latest?: { scene: Scene; selected: string };
  private placed?: { graph: string; layout: Layout };
  private placing = false;

  /** `choose` gets the id of what was clicked, which is empty for the background. */
  constructor(
    private readonly container: HTMLElement,
    choose: (id: string) => void,
  ) {
    this.shorten = shortener(container);
    this.graph = cytoscape({
      container,
      layout: { name: "preset" },
      minZoom: 0.05,
      maxZoom: 2.5,
      autoungrabify: true,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
    this.graph.on("tap", (event: EventObjectNode) =>
      choose((event.target as unknown) === this.graph ? "" : event.target.id()),
    );
    this.graph.on("dragpan scrollzoom pinchzoom", () => (this.moved = true));
    this.graph.on("mouseover", ".card, edge", () => (container.style.cursor = "pointer"));
    this.graph.on("mouseout", () => (container.style.cursor = ""));
    this.sizes = new ResizeObserver(() => {
      this.graph.resize();
      if (!this.moved) this.fit();
    });
    this.sizes.observe(container);
  }

  restyle(): void {
    this.graph.style(lookOf(this.container));
  }

  /** The last picture stays until the next is laid out, which is done only when its shape has changed. */
  show(scene: Scene, selected: string): void {
    this.latest = { scene, selected };
    if (this.placing) return;
    const graph = graphOf(scene);
    const shape = JSON.stringify(graph);
    if (this.placed?.graph === shape) {
      this.draw(scene, this.placed.layout, selected);
      return;
    }
    this.placing = true;
    void layOut(graph, this.placed?.layout)
      .finally(() => (this.placing = false))
      .then((layout) => {
        this.placed = { graph: shape, layout };
        if (!this.latest) return;
        this.draw(scene, layout, selected);
        this.show(this.latest.scene, this.latest.selected);
      });
  }

  private draw(scene: Scene, layout: Layout, selected: string): void {
    const before = this.drawn;
    this.drawn = new Map();
    const added: Element[] = [];
    let reshaped = false;
    this.graph.startBatch();
    for (const element of elementsOf(scene, layout, selected, this.shorten)) {
      const { id } = element.data;
      const form = JSON.stringify(element);
      this.drawn.set(id, form);
      if (before.has(id) && before.get(id) !== form) reshaped = this.update(element) || reshaped;
      if (!before.delete(id)) added.push({ ...element, pannable: true });
    }
    const gone = this.graph.elements().filter((element) => before.has(element.id()));
    reshaped ||= gone.nodes().nonempty() || added.some((element) => element.position);
    gone.remove();
    this.graph.add(added);
    this.graph.endBatch();
    if (reshaped && !this.moved) this.fit();
  }

  /** Says whether it moved. */
  private update({ data, classes, position }: Element): boolean {
    const element = this.graph.getElementById(data.id);
    element.data(data);
    element.classes(classes ?? "");
    const moves =
      position !== undefined && (position.x !== element.position("x") || position.y !== element.position("y"));
    if (moves) element.position(position);
    return moves;
  }

  fit(smallest = READABLE): void {
    this.moved = smallest < READABLE;
    const boxes = this.graph.nodes(".box");
    this.graph.fit(boxes, MARGIN);
    this.graph.zoom(Math.max(smallest, Math.min(this.graph.zoom(), LARGEST_FIT)));
    this.graph.center(boxes);
    if (boxes.nonempty()) this.graph.panBy({ x: 0, y: Math.max(0, MARGIN - boxes.renderedBoundingBox().y1) });
  }

  zoom(factor: number): void {
    this.moved = true;
    const middle = { x: this.graph.width() / 2, y: this.graph.height() / 2 };
    this.graph.zoom({ level: this.graph.zoom() * factor, renderedPosition: middle });
  }

  close(): void {
    this.latest = undefined;
    this.sizes.disconnect();
    this.graph.destroy();
  }
}

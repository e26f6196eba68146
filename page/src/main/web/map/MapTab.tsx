import { useLayoutEffect, useRef } from "preact/hooks";
import { focusOf } from "../model/groups";
import type { Scene } from "../model/scene";
import { counted } from "../model/text";
import { usePage } from "../ui/context";
import { Canvas } from "./canvas";
import { drawnLinks } from "./elements";

export function MapTab({ scene, theme }: { scene: Scene; theme: string }) {
  const { view, go, groups } = usePage();
  const container = useRef<HTMLDivElement>(null);
  const canvas = useRef<Canvas | null>(null);

  const choose = useRef<(id: string) => void>(() => undefined);
  choose.current = (id) => {
    const isTile = scene.boxes.some((box) => box.cards.some((card) => card.id === id && card.kind === "tile"));
    const group = groups.find((each) => each.id === id);
    go(isTile && group ? { application: focusOf(group), select: id } : { select: id });
  };

  useLayoutEffect(() => {
    canvas.current = container.current && new Canvas(container.current, (id) => choose.current(id));
    return () => canvas.current?.close();
  }, []);
  useLayoutEffect(() => canvas.current?.restyle(), [theme]);
  useLayoutEffect(() => canvas.current?.show(scene, view.select), [scene, view.select]);
  useLayoutEffect(() => canvas.current?.fit(), [view.namespace, view.application, view.search]);

  const hidden = scene.links.length - drawnLinks(scene, view.select).length;
  return (
    <div class="map">
      <div
        id="canvas"
        ref={container}
        role="img"
        aria-label="The map. The list and the Activity tab hold the same workloads."
      />
      <div class="zoom">
        <button aria-label="Zoom in" onClick={() => canvas.current?.zoom(1.3)}>
          +
        </button>
        <button aria-label="Zoom out" onClick={() => canvas.current?.zoom(1 / 1.3)}>
          −
        </button>
        <button name="fit" onClick={() => canvas.current?.fit(0)}>
          Fit
        </button>
      </div>
      <footer class="legend">
        <span>
          <i class="stroke" /> use
        </span>
        <span>
          <i class="stroke uncounted" /> not counted
        </span>
        <span>
          <i class="stroke failing" /> never connected
        </span>
        <span>
          <i class="stroke route" /> entry point's route
        </span>
        <span class="hint">
          {scene.tiled && "Each tile is an application: click to open it. "}
          {hidden > 0 && `${counted(hidden, "arrow")} hidden until you select an end.`}
        </span>
      </footer>
    </div>
  );
}

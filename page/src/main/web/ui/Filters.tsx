import { useRef, useState } from "preact/hooks";
import { ask } from "../api/client";
import { CLASSES, type EdgeClass } from "../api/types";
import { byName } from "../model/peers";
import { hasGoneEnd } from "../model/scene";
import type { Picture } from "../model/picture";
import { SPANS, type View } from "../model/view";
import type { Go } from "./context";
import { useTask } from "./hooks";

const MEANINGS: Record<EdgeClass, string> = {
  USE: "Traffic that keeps a workload awake",
  PROBE: "The kubelet's probes",
  SCRAPE: "Metrics collectors",
  LOCAL: "Traffic that never leaves its pod",
  IGNORED: "Matched by an ignore rule",
};

interface Props {
  view: View;
  go: Go;
  picture?: Picture;
}

export function Filters({ view, go, picture }: Props) {
  const toggle = (name: EdgeClass) =>
    go({ classes: CLASSES.filter((each) => view.classes.includes(each) !== (each === name)) });
  return (
    <div class="filters" role="search">
      <input
        id="search"
        type="search"
        aria-label="Search"
        placeholder="Search workloads, hosts, addresses"
        value={view.search}
        onInput={(event) => go({ search: event.currentTarget.value, application: "" }, true)}
      />
      <Namespaces view={view} go={go} picture={picture} />
      {(view.tab === "map" || view.tab === "activity") && (
        <Choice
          id="after"
          label="Idle after"
          options={["1m", "5m", "15m", "30m", "1h", "4h", "1d"]}
          view={view}
          go={go}
        />
      )}
      {view.tab === "activity" && (
        <Choice id="span" label="Last" options={["", ...Object.keys(SPANS)]} view={view} go={go} />
      )}
      {view.tab === "map" && (
        <>
          <Choice id="since" label="Edges seen in" options={["", "1m", "15m", "1h", "1d"]} view={view} go={go} />
          <div class="classes" role="group" aria-label="Classes of edges">
            {CLASSES.map((name) => (
              <button
                id={`class-${name}`}
                title={MEANINGS[name]}
                aria-pressed={view.classes.includes(name)}
                onClick={() => toggle(name)}
              >
                {name.toLowerCase()}
              </button>
            ))}
          </div>
          {picture?.edges.some(hasGoneEnd) && (
            <div class="classes">
              <button
                id="gone"
                title="Workloads that the cluster no longer has"
                aria-pressed={view.gone}
                onClick={() => go({ gone: !view.gone })}
              >
                gone
              </button>
            </div>
          )}
        </>
      )}
      {(view.workload || view.selector) && (
        <button id="selected" title="Show all workloads" onClick={() => go({ workload: "", selector: "", select: "" })}>
          Only {[view.workload, view.selector].join(" ").trim()} ×
        </button>
      )}
      {view.application && (
        <button id="focus" title="Show all applications" onClick={() => go({ application: "", select: "" })}>
          Only {view.application} ×
        </button>
      )}
    </div>
  );
}

/** The address may hold a value that is not among the usual ones. */
function Choice({
  id,
  label,
  options,
  view,
  go,
}: Props & { id: "after" | "since" | "span"; label: string; options: string[] }) {
  return (
    <label>
      {label}
      <select id={id} value={view[id]} onChange={(event) => go({ [id]: event.currentTarget.value })}>
        {[...new Set([...options, view[id]])].map((option) => (
          <option value={option}>{option || (id === "span" ? "fitted" : "any time")}</option>
        ))}
      </select>
    </label>
  );
}

/** A list for those who may see all namespaces, and a field for those who must name theirs. */
function Namespaces({ view, go, picture }: Props) {
  const known = useRef<string[] | undefined>(undefined);
  const [, setListed] = useState(false);
  if (picture && !view.namespace) known.current = [...picture.workloads.values()].map((each) => each.namespace);
  useTask(
    (signal) => {
      if (!picture || known.current) return;
      const listed = ({ workloads }: { workloads: { namespace: string }[] }) => {
        known.current = workloads.map((each) => each.namespace);
        setListed(true);
      };
      ask("MapService/GetIdleness", { filter: { namespace: "" }, idleAfter: "1s" }, signal).then(
        listed,
        () => undefined,
      );
    },
    [picture !== undefined],
  );
  const choose = (namespace: string) => go({ namespace: namespace.trim(), application: "", select: "" });
  return (
    <label>
      Namespace
      {known.current ? (
        <select id="namespace" value={view.namespace} onChange={(event) => choose(event.currentTarget.value)}>
          {[...new Set(["", view.namespace, ...known.current])].sort(byName).map((name) => (
            <option key={name} value={name}>
              {name || "all"}
            </option>
          ))}
        </select>
      ) : (
        <input
          id="namespace"
          key={view.namespace}
          placeholder="all"
          size={12}
          defaultValue={view.namespace}
          onChange={(event) => choose(event.currentTarget.value)}
        />
      )}
    </label>
  );
}

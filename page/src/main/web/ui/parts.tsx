import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Gap, Idleness, Peer, State } from "../api/types";
import { keyOf, nameOf } from "../model/peers";
import { statusOf } from "../model/status";
import { duration, moment, number, sentence } from "../model/text";
import { type View, writeView } from "../model/view";
import { usePage } from "./context";
import type { Asked } from "./hooks";

interface Parent {
  children?: ComponentChildren;
}

/** A real link to another view, so it can be copied or opened in a new tab. */
export function To({
  change,
  children,
  ...rest
}: Parent & { change: Partial<View>; class?: string; title?: string; "aria-current"?: boolean }) {
  const { view, go } = usePage();
  const follow = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(change);
  };
  return (
    <a href={writeView({ ...view, ...change }) || "."} onClick={follow} {...rest}>
      {children}
    </a>
  );
}

export function PeerLink({ peer, short }: { peer: Peer; short?: boolean }) {
  return (
    <To change={{ select: keyOf(peer) }} title={`${peer.kind} ${nameOf(peer)}`}>
      {short ? peer.name : nameOf(peer)}
    </To>
  );
}

export function Badge({ state, children }: Parent & { state?: State }) {
  return <span class={`badge ${state ?? ""}`}>{children}</span>;
}

export function StatusBadge({ workloads }: { workloads: Idleness[] }) {
  const { state, text } = statusOf(workloads, usePage().picture.now);
  return <Badge state={state}>{text}</Badge>;
}

export function Section({ title, children }: Parent & { title: string }) {
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  return <dl>{Object.entries(facts).map(([name, value]) => !!value && [<dt>{name}</dt>, <dd>{value}</dd>])}</dl>;
}

/** Fills the space where there is nothing to show, and says why. */
export function Notice({ title, children }: Parent & { title: string }) {
  return (
    <div class="notice" role="status">
      <img src="icon.svg" alt="" />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Answer<A>({ asked, children }: { asked: Asked<A>; children: (answer: A) => ComponentChildren }) {
  const { answer, failure } = asked;
  const cause = failure?.code === "UNIMPLEMENTED" ? "this controller is too old to tell; upgrade it" : failure?.message;
  return (
    <>
      {cause && (
        <p class="warning">
          {answer ? "Out of date" : "Not available"}: {cause}
        </p>
      )}
      {answer ? children(answer) : !failure && <p class="muted">Loading…</p>}
    </>
  );
}

/** The first `size` of a list, and a button for more. */
export function Paged<T>({
  items,
  size,
  children,
}: {
  items: T[];
  size: number;
  children: (item: T) => ComponentChildren;
}) {
  const [pages, setPages] = useState(1);
  const left = items.length - pages * size;
  return (
    <>
      {items.slice(0, pages * size).map(children)}
      {left > 0 && (
        <button class="more" onClick={() => setPages(pages + 1)}>
          Show {number(Math.min(size, left))} more of {number(left)}
        </button>
      )}
    </>
  );
}

/** Text to take elsewhere. */
export function Code({ text }: { text: string }) {
  return (
    <div class="code">
      <pre>{text}</pre>
      <CopyButton label="Copy" text={text} />
    </div>
  );
}

export function CopyButton({ label, text, ...rest }: { label: string; text: string; id?: string; title?: string }) {
  const [done, setDone] = useState<{ text: string; label: string }>();
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => setDone({ text, label: "Copied" }),
      () => setDone({ text, label: "Can't copy" }),
    );
  return (
    <button onClick={() => void copy()} {...rest}>
      {done?.text === text ? done.label : label}
    </button>
  );
}

export function Gaps({ gaps }: { gaps: Gap[] }) {
  const latestFirst = [...gaps].sort((a, b) => Date.parse(b.from) - Date.parse(a.from));
  return (
    <Paged items={latestFirst} size={5}>
      {({ kind, node, from, to, detail }) => (
        <div class="item">
          <div class="line">
            <b>
              {kind.toLowerCase().replace("_", " ")}
              {node && ` on ${node}`}
            </b>
            <span class="muted">{to && duration(Date.parse(to) - Date.parse(from))}</span>
          </div>
          <p class="muted">
            From {moment(from)}. {detail && sentence(detail)}
          </p>
        </div>
      )}
    </Paged>
  );
}

import type { ComponentChildren } from "preact";
import type { Edge, Timestamp } from "../api/types";
import { byName, edgeKeyOf, endsOf, lastSeenOf, nameOf } from "../model/peers";
import { ago, bytes, counted, moment, number } from "../model/text";
import { usePage } from "../ui/context";
import { Facts, Paged, PeerLink, Section, To } from "../ui/parts";

/** The latest first, but by the minute, so that rows stay still under the pointer. */
function sorted(edges: Edge[]): Edge[] {
  const minute = (edge: Edge) => Math.floor(lastSeenOf(edge) / 60_000);
  return [...edges].sort((a, b) => minute(b) - minute(a) || byName(edgeKeyOf(a), edgeKeyOf(b)));
}

const ClassTag = ({ edge }: { edge: Edge }) => <span class={`tag ${edge.class}`}>{edge.class.toLowerCase()}</span>;

/** An edge in two lines, which lead to its details. */
export function EdgeItem({ edge, name, children }: { edge: Edge; name: string; children?: ComponentChildren }) {
  const { picture } = usePage();
  const traffic = bytes(Number(edge.bytesToServer) + Number(edge.bytesToClient));
  return (
    <div class="item">
      <div class="line">
        <To change={{ select: endsOf(edge) }}>{name}</To>
        <span class="muted">{edge.lastSeen ? ago(edge.lastSeen, picture.now) : "silent"}</span>
      </div>
      <p class="muted">
        {edge.class !== "USE" && <ClassTag edge={edge} />} {edge.port}/{edge.protocol} ·{" "}
        {edge.protocol === "TCP" && `${counted(Number(edge.connections), "connection")} · `}
        {edge.failed !== "0" && `${number(edge.failed)} failed · `}
        {traffic}
      </p>
      {children}
    </div>
  );
}

export function EdgeList({ title, edges, side }: { title: string; edges: Edge[]; side?: "client" | "server" }) {
  const name = (edge: Edge) => (side ? nameOf(edge[side]) : `${nameOf(edge.client)} → ${nameOf(edge.server)}`);
  return (
    <Section title={title}>
      {edges.length === 0 && <p class="muted">None seen.</p>}
      <Paged items={sorted(edges)} size={10}>
        {(edge) => <EdgeItem key={edgeKeyOf(edge)} edge={edge} name={name(edge)} />}
      </Paged>
    </Section>
  );
}

export function EdgeDetails({ edges }: { edges: Edge[] }) {
  const { now } = usePage().picture;
  const time = (when?: Timestamp) =>
    when ? <time title={moment(when)}>{ago(when, now)}</time> : "silent since the agent started";
  return (
    <Paged items={sorted(edges)} size={10}>
      {(edge) => (
        <Section key={edgeKeyOf(edge)} title={`Port ${edge.port}/${edge.protocol}`}>
          <Facts
            facts={{
              Client: <PeerLink peer={edge.client} />,
              Server: <PeerLink peer={edge.server} />,
              Via: edge.via.map((via) => `${via.namespace}/${via.name}:${via.port}`).join(", "),
              Class: <ClassTag edge={edge} />,
              Connections:
                edge.protocol === "TCP" &&
                `${number(edge.connections)} made, ${number(edge.open)} open, ${number(edge.failed)} failed`,
              "To the server": bytes(Number(edge.bytesToServer)),
              "To the client": bytes(Number(edge.bytesToClient)),
              "First seen": time(edge.firstSeen),
              "Last seen": time(edge.lastSeen),
            }}
          />
        </Section>
      )}
    </Paged>
  );
}

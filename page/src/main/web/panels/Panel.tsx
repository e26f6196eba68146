import type { ComponentChildren } from "preact";
import type { Edge, EntryPoint } from "../api/types";
import { titleOf } from "../model/groups";
import { endsOf, keyOf, nameOf } from "../model/peers";
import type { Scene } from "../model/scene";
import { counted } from "../model/text";
import { type Page, usePage } from "../ui/context";
import { Facts, Gaps, PeerLink, Section } from "../ui/parts";
import { EdgeDetails, EdgeList } from "./Edges";
import { GroupDetails } from "./GroupDetails";
import { Why } from "./Why";

interface Content {
  kind: string;
  title: string;
  body: ComponentChildren;
}

/** The details of what is selected. */
export function Panel({ scene }: { scene?: Scene }) {
  const page = usePage();
  const { kind, title, body } = contentOf(page, scene);
  return (
    <aside class="panel" aria-label="Details">
      <header>
        <div>
          <span class="muted">{kind}</span>
          <h2>{title}</h2>
        </div>
        <button aria-label="Close the details" onClick={() => page.go({ select: "" })}>
          ×
        </button>
      </header>
      {body}
    </aside>
  );
}

function contentOf({ view, picture, groups }: Page, scene?: Scene): Content {
  const id = view.select;
  const workload = picture.workloads.get(id);
  if (workload) return { kind: workload.kind, title: nameOf(workload), body: <Why workload={workload} /> };

  const group = groups.find((each) => each.id === id || (each.kind === "shared" && id.startsWith(each.id)));
  if (group) {
    const kind = group.kind === "application" ? "Application" : counted(group.workloads.length, "workload");
    return { kind, title: titleOf(group), body: <GroupDetails group={group} /> };
  }
  if (id === "gaps") return { kind: "Coverage", title: "Gaps", body: <Gaps gaps={picture.gaps} /> };

  const entry = picture.entryPoints.find((each) => id.startsWith(`${keyOf(each.peer)}@`));
  if (entry) return { kind: entry.peer.kind, title: nameOf(entry.peer), body: <EntryDetails entry={entry} /> };

  const edges =
    scene?.links.find((link) => link.id === id)?.edges ?? picture.edges.filter((edge) => endsOf(edge) === id);
  if (edges.length > 0)
    return { kind: counted(edges.length, "edge"), title: titleOfEdges(edges), body: <EdgeDetails edges={edges} /> };

  const own = picture.edges.filter((edge) => keyOf(edge.client) === id || keyOf(edge.server) === id);
  const peer = own[0] && [own[0].client, own[0].server].find((end) => keyOf(end) === id);
  if (peer) return { kind: peer.kind, title: nameOf(peer), body: <EdgeList title="Edges" edges={own} /> };

  return (
    partOfMap(id, scene) ?? {
      kind: "Selection",
      title: "Not on the map",
      body: <p class="muted">It has gone, or the filters leave it out.</p>,
    }
  );
}

/** A box, or a card that stands for many peers. */
function partOfMap(id: string, scene?: Scene): Content | undefined {
  for (const box of scene?.boxes ?? []) {
    const cards = box.cards.filter((card) => box.id === id || card.id === id);
    const ids = new Set(cards.map((card) => card.id));
    const edges = scene?.links.flatMap((link) => (ids.has(link.from) || ids.has(link.to) ? link.edges : [])) ?? [];
    if (cards[0])
      return {
        kind: "Peers",
        title: box.id === id ? box.title : cards[0].title,
        body: <EdgeList title="Edges" edges={edges} />,
      };
  }
  return undefined;
}

function titleOfEdges(edges: Edge[]): string {
  const side = (end: "client" | "server") => {
    const names = new Set(edges.map((edge) => nameOf(edge[end])));
    return names.size === 1 ? [...names].join() : counted(names.size, end);
  };
  return `${side("client")} → ${side("server")}`;
}

function EntryDetails({ entry }: { entry: EntryPoint }) {
  const lines = (items: ComponentChildren[]) => (items.length > 0 ? items.map((item) => <div>{item}</div>) : "none");
  return (
    <Section title="Entry point">
      <Facts
        facts={{
          Hosts: entry.hosts.length > 0 ? lines(entry.hosts) : "any",
          Services: lines(entry.via.map((via) => `${via.namespace}/${via.name}:${via.port}`)),
          Workloads: lines(entry.workloads.map((peer) => <PeerLink peer={peer} />)),
        }}
      />
    </Section>
  );
}

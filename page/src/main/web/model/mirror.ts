import type { Edge, Gap, Idleness, WatchResponse } from "../api/types";
import { edgeKeyOf, keyOf, lastSeenOf } from "./peers";

const MAX_GAPS = 1_000;

class Copy {
  readonly edges = new Map<string, Edge>();
  readonly workloads = new Map<string, Idleness>();
  readonly gaps = new Map<string, Gap>();

  put(edges: (Edge | undefined)[], workloads: (Idleness | undefined)[], gaps: (Gap | undefined)[]): void {
    for (const edge of edges) if (edge) this.edges.set(edgeKeyOf(edge), edge);
    for (const workload of workloads) if (workload) this.workloads.set(keyOf(workload), workload);
    for (const gap of gaps) if (gap) this.gaps.set(`${gap.kind}/${gap.node}/${gap.from}`, gap);
    for (const oldest of this.gaps.keys()) {
      if (this.gaps.size <= MAX_GAPS) break;
      this.gaps.delete(oldest);
    }
  }
}

/** The controller's map and states, as its Watch stream tells them. Half a snapshot is never shown. */
export class Mirror {
  shown: Copy | undefined;
  private arriving = new Copy();

  apply(event: WatchResponse): void {
    const { snapshot } = event;
    if (snapshot) {
      if (snapshot.first) this.arriving = new Copy();
      this.arriving.put(snapshot.edges, snapshot.workloads, snapshot.gaps);
      if (snapshot.last) this.shown = this.arriving;
      return;
    }
    this.shown?.put(
      [event.edgeNew, event.edgeUpdated],
      [event.workloadIdle, event.workloadActive, event.workloadUnknown],
      [event.gap],
    );
    this.noteUse(event.edgeNew ?? event.edgeUpdated);
    if (event.edgeRemoved) this.shown?.edges.delete(edgeKeyOf(event.edgeRemoved));
    if (event.workloadRemoved) this.shown?.workloads.delete(keyOf(event.workloadRemoved));
  }

  /** Keeps a busy workload's last use current between answers, of which a controller under load gives none. */
  private noteUse(edge: Edge | undefined): void {
    if (edge?.class !== "USE" || keyOf(edge.client) === keyOf(edge.server)) return;
    const server = this.shown?.workloads.get(keyOf(edge.server));
    if (server?.lastUsed && server.state === "ACTIVE" && lastSeenOf(edge) > Date.parse(server.lastUsed)) {
      this.shown?.put([], [{ ...server, lastUsed: edge.lastSeen }], []);
    }
  }

  /** Takes newer times and reasons, which the stream doesn't send. An answer that the stream has overtaken is skipped. */
  refresh(workloads: Idleness[]): void {
    const agrees = (workload: Idleness) => this.shown?.workloads.get(keyOf(workload))?.state === workload.state;
    this.shown?.put([], workloads.filter(agrees), []);
  }
}

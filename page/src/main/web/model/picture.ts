import type { Edge, EntryPoint, Gap, Grouping, Idleness } from "../api/types";

/** All that the page knows of the cluster at one moment. */
export interface Picture {
  /** By the controller's clock. It stands still for a capture, and while the controller can't be reached. */
  now: number;
  edges: Edge[];
  workloads: Map<string, Idleness>;
  gaps: Gap[];
  grouping: Grouping;
  entryPoints: EntryPoint[];
}

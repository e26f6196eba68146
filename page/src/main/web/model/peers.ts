import type { Edge, Peer } from "../api/types";

/** Such as Deployment.apps/shop/web. */
export const keyOf = (peer: Peer): string =>
  `${peer.kind}${peer.group && "." + peer.group}/${peer.namespace}/${peer.name}`;

export const pairOf = (from: string, to: string): string => `${from}>${to}`;

export const endsOf = (edge: Edge): string => pairOf(keyOf(edge.client), keyOf(edge.server));

export const edgeKeyOf = (edge: Edge): string => `${endsOf(edge)}:${edge.port}/${edge.protocol}/${edge.class}`;

export const nameOf = (peer: Peer): string => (peer.namespace ? `${peer.namespace}/${peer.name}` : peer.name);

export const lastSeenOf = (edge: Edge): number => (edge.lastSeen ? Date.parse(edge.lastSeen) : 0);

const collator = new Intl.Collator("en", { numeric: true });

/** Puts preview-9 before preview-10. */
export const byName = (a: string, b: string): number => collator.compare(a, b);

/** Adds to the list under a key. */
export function file<K, V>(lists: Map<K, V[]>, key: K, value: V): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

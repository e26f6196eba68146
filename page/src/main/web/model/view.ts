import { CLASSES, type EdgeClass, type Prices } from "../api/types";
import { parseDuration } from "./text";

export const TABS = ["overview", "map", "activity", "recommendations", "rules", "usage"] as const;

/** What the usage is summed by. */
export const GROUPINGS = ["workload", "namespace", "pool"] as const;

/** Each span of the timeline, with its step. */
export const SPANS = { "1h": "1m", "6h": "5m", "1d": "15m", "7d": "2h" } as const;

export type Span = keyof typeof SPANS;

/** All that the user has chosen. It is kept in the address, under these names. */
export interface View {
  tab: (typeof TABS)[number];
  namespace: string;
  /** These two select on the server, as the options of the commands do. */
  workload: string;
  selector: string;
  application: string;
  search: string;
  classes: EdgeClass[];
  /** Edges are shown only if seen this recently; empty for all. */
  since: string;
  /** Whether workloads that the cluster no longer has are drawn. */
  gone: boolean;
  /** The idle window. */
  after: string;
  /** Empty for the shortest that holds the history, up to a day. */
  span: Span | "";
  by: (typeof GROUPINGS)[number];
  select: string;
  cpuPrice: string;
  memoryPrice: string;
}

export const DEFAULT_VIEW: View = {
  tab: "map",
  namespace: "",
  workload: "",
  selector: "",
  application: "",
  search: "",
  classes: ["USE"],
  since: "",
  gone: false,
  after: "15m",
  span: "",
  by: "workload",
  select: "",
  cpuPrice: "",
  memoryPrice: "",
};

export const isPrice = (text: string): boolean => /^(\d{1,9}(\.\d*)?|\.\d+)$/.test(text);

/** A value that makes no sense gives way to its default, which the controls then show. */
export function readView(query: string): View {
  const given = new URLSearchParams(query);
  const text = (name: Exclude<keyof View, "classes" | "gone">, isValid: (value: string) => boolean = () => true) => {
    const value = given.get(name);
    return value !== null && isValid(value) ? value : DEFAULT_VIEW[name];
  };
  const isDuration = (value: string) => parseDuration(value) !== undefined;
  const classes = given.get("classes")?.toUpperCase().split(",");
  return {
    tab: TABS.find((tab) => tab === given.get("tab")) ?? DEFAULT_VIEW.tab,
    namespace: text("namespace"),
    workload: text("workload"),
    selector: text("selector"),
    application: text("application"),
    search: text("search"),
    classes: classes ? CLASSES.filter((each) => classes.includes(each)) : DEFAULT_VIEW.classes,
    since: text("since", isDuration),
    gone: given.get("gone") === "true",
    after: text("after", isDuration),
    span: text("span", (value) => Object.hasOwn(SPANS, value)) as View["span"],
    by: GROUPINGS.find((by) => by === given.get("by")) ?? DEFAULT_VIEW.by,
    select: text("select"),
    cpuPrice: text("cpuPrice", isPrice),
    memoryPrice: text("memoryPrice", isPrice),
  };
}

/** The query, with its "?", that holds what differs from the defaults. */
export function writeView(view: View): string {
  const query = new URLSearchParams();
  for (const name of Object.keys(DEFAULT_VIEW) as (keyof View)[]) {
    if (String(view[name]) !== String(DEFAULT_VIEW[name])) query.set(name, String(view[name]));
  }
  const text = query.toString().replace(/%2F|%2C|%3A/g, decodeURIComponent);
  return text && `?${text}`;
}

/** Those that the user has typed. */
export function pricesOf({ cpuPrice, memoryPrice }: View): Prices {
  const price = (text: string) => (text ? Number(text) : undefined);
  return { cpu: price(cpuPrice), memory: price(memoryPrice) };
}

// The parts of ebb.v1 that the page reads, as proto3 JSON. The .proto files say what each field means.

/** Such as "2026-01-05T10:00:00Z". */
export type Timestamp = string;
/** Such as "900s". */
export type Duration = string;
/** A 64-bit count, in decimal. */
export type Count = string;

export interface Peer {
  group: string;
  kind: string;
  namespace: string;
  name: string;
}

export interface Via {
  namespace: string;
  name: string;
  port: number;
}

export const CLASSES = ["USE", "PROBE", "SCRAPE", "LOCAL", "IGNORED"] as const;
export type EdgeClass = (typeof CLASSES)[number];

export interface Edge {
  client: Peer;
  server: Peer;
  port: number;
  protocol: string;
  via: Via[];
  class: EdgeClass;
  connections: Count;
  failed: Count;
  open: Count;
  bytesToServer: Count;
  bytesToClient: Count;
  firstSeen?: Timestamp;
  lastSeen?: Timestamp;
  clientGone?: true;
  serverGone?: true;
}

export interface Gap {
  kind: string;
  node: string;
  from: Timestamp;
  to?: Timestamp;
  detail: string;
}

export type State = "UNKNOWN" | "ACTIVE" | "IDLE" | "ASLEEP";

export interface Idleness extends Peer {
  state: State;
  lastUsed?: Timestamp;
  reason: string;
  keptAwakeBy: Peer[];
  unusedSince?: Timestamp;
}

export interface EntryPoint {
  peer: Peer;
  hosts: string[];
  via: Via[];
  workloads: Peer[];
}

export interface WatchResponse {
  time: Timestamp;
  snapshot?: { first: boolean; last: boolean; edges: Edge[]; workloads: Idleness[]; gaps: Gap[] };
  edgeNew?: Edge;
  edgeUpdated?: Edge;
  edgeRemoved?: Edge;
  workloadIdle?: Idleness;
  workloadActive?: Idleness;
  workloadUnknown?: Idleness;
  workloadRemoved?: Peer;
  gap?: Gap;
}

export interface Application {
  id: string;
  namespace: string;
  name: string;
  workloads: Peer[];
  entryPoints: Peer[];
  dependsOn: Peer[];
  standalone: boolean;
}

export type ApplicationState = "UNKNOWN" | "IN_USE" | "MACHINES_ONLY" | "IDLE" | "ASLEEP";

export interface Diagnosis {
  namespace: string;
  name: string;
  hasRule: boolean;
  idleAfter: Duration;
  state: ApplicationState;
  obstacles: { reason: string; evidence: string; cure: string; risk: string; inPatch: boolean }[];
  patchCommand: string;
}

export interface Grouping {
  applications: Application[];
  shared: { workload: Peer; reason: string }[];
}

export interface Trial {
  idleAfter: Duration;
  asleepShare: number;
  wakes: number;
  cpuHours: number;
  memoryGibHours: number;
  estimatedSaving?: number;
}

export interface Recommendation {
  application: Application;
  outcome: string;
  summary: string;
  history?: Duration;
  observed?: Duration;
  chosen?: Trial;
  trials: Trial[];
  ruleYaml: string;
  notes: string[];
  ruleWorkloads: Peer[];
  ruleIgnoresClockwork: boolean;
}

export type Phase = "PHASE_UNSPECIFIED" | "AWAKE" | "STOPPING" | "ASLEEP" | "WAKING";

export interface Condition {
  type: string;
  status: "UNKNOWN" | "TRUE" | "FALSE";
  reason: string;
  message: string;
  since?: Timestamp;
}

export interface Savings {
  sleeps: number;
  asleep: Duration;
  cpuHours: number;
  memoryGibHours: number;
  cpus: number;
  memoryGib: number;
}

export interface Rule {
  namespace: string;
  name: string;
  uid: string;
  mode: "DRY_RUN" | "ENFORCE";
  idleAfter?: Duration;
  workloads: Peer[];
  phase: Phase;
  since?: Timestamp;
  reason: string;
  message: string;
  conditions: Condition[];
  keepAwakeUntil?: Timestamp;
  saved: Savings;
  wouldHaveSaved: Savings;
  schedule?: { state: Scheduled; nextChange?: Timestamp; nextState?: Scheduled };
  deleteAt?: Timestamp;
  leftRunning: { workload: Peer; reason: string; message: string }[];
}

export type Scheduled = "OFF" | "SLEEPING" | "FORCED";

export interface Consumption {
  measured: number;
  unmeasured: number;
  requestedCpus: number;
  usedCpus: number;
  requestedMemoryBytes: number;
  usedMemoryBytes: number;
}

export interface ContainerUsage {
  workload: Peer;
  container: string;
  now: Consumption;
  history?: {
    observed: Duration;
    inUse: Duration;
    cpusInUse: number;
    cpusStarting: number;
    peakMemoryBytes: number;
    killed?: Timestamp;
  };
}

export interface UsageGroup {
  name: string;
  now: Consumption;
  reserved: Reservation;
}

export interface Reservation {
  runningPods: number;
  pendingPods: number;
  sleepingPods: number;
  cpus: number;
  memoryBytes: number;
  hourlyCost?: number;
  unusedHourlyCost?: number;
  rank: number;
}

export interface WorkloadUsage extends Omit<UsageGroup, "name"> {
  workload: Peer;
}

export interface Prices {
  cpu?: number;
  memory?: number;
}

export interface Basis {
  from: Timestamp;
  observed: Duration;
  currency: string;
  notes: string[];
}

export interface ResourceHours {
  cpuHours: number;
  memoryGibHours: number;
  cost?: number;
}

export interface Saved extends ResourceHours {
  name: string;
  hoursSlept: number;
  dryRunHoursSlept: number;
  dryRun: ResourceHours;
}

export interface Cost {
  name: string;
  allocated: ResourceHours;
  oversized: ResourceHours;
  idle: ResourceHours;
  weight: number;
  idleWeight: number;
}

export interface NodePool {
  name: string;
  capacity: ResourceHours;
  requested: ResourceHours;
  used: ResourceHours;
  nodes: number;
  neededNow: number;
  neededAtPeak: number;
  neededIfRecommended: number;
  nearlyEmpty: { name: string; requestedShare: number; spare: boolean; heldBy: string[] }[];
}

interface PeriodRequest {
  period: { since: Duration };
  prices: Prices;
}

interface Rows<R> {
  total: R;
  rows: R[];
  basis: Basis;
}

export interface Caller {
  edge: Edge;
  sameApplication: boolean;
  clockwork?: { period: Duration; bytes: Count; calls: number };
  ignoreRule: string;
  note: string;
}

export interface Explanation {
  application: string;
  usedBy: Caller[];
  notCounted: Caller[];
  omitted: number;
  gaps: Gap[];
}

export type Step = "UNOBSERVED" | "QUIET" | "CHATTER" | "USED";

export interface Activity {
  from: Timestamp;
  step: Duration;
  timelines: { workload?: Peer; application?: string; steps: Step[] }[];
}

export interface Filter {
  namespace: string;
  workload?: string;
  selector?: string;
}

/** Each call that has one answer: its request, and that answer. */
export interface Calls {
  "MapService/GetMap": [{ filter: Filter }, { entryPoints: EntryPoint[] }];
  "MapService/GetIdleness": [{ filter: Filter; idleAfter: Duration }, { workloads: Idleness[] }];
  "ApplicationService/GetApplications": [{ filter: Filter }, Grouping];
  "ApplicationService/GetExplanation": [{ workload: Peer; idleAfter: Duration }, Explanation];
  "ApplicationService/GetDiagnoses": [
    { namespace: string; application: string; idleAfter: Duration },
    { diagnoses: Diagnosis[] },
  ];
  "ApplicationService/GetActivity": [{ filter: Filter; span: Duration; step: Duration }, Activity];
  "ApplicationService/GetRecommendations": [
    { filter: Filter; cpuPrice?: number; memoryPrice?: number },
    { recommendations: Recommendation[]; notice: string },
  ];
  "RuleService/GetRules": [{ filter: Filter }, { rules: Rule[] }];
  "UsageService/GetUsage": [
    { filter: Filter; prices: Prices },
    {
      containers: ContainerUsage[];
      workloads: WorkloadUsage[];
      namespaces: UsageGroup[];
      nodePools: UsageGroup[];
      currency: string;
    },
  ];
  "CostService/GetSavings": [PeriodRequest & { filter: Filter; by: string }, Rows<Saved>];
  "CostService/GetCosts": [PeriodRequest & { filter: Filter; by: string }, Rows<Cost>];
  "CostService/GetNodes": [PeriodRequest, { pools: NodePool[] }];
}

type RuleName = Pick<Rule, "namespace" | "name">;

/** What the server of `ebb ui` does for its user. Durations are in the commands' grammar. */
export interface Orders {
  sleep: RuleName;
  wake: RuleName;
  "keep-awake": RuleName & { for: string };
  "end-keep-awake": RuleName;
  enforce: RuleName;
  "set-idle-after": RuleName & { idleAfter: string };
  create: RuleName & { idleAfter: string; workloads: Peer[]; ignoresClockwork: boolean };
}

/** What the page's server says of itself. */
export interface About {
  source: "live" | "recording" | "capture";
  hasControls: boolean;
  takesTokens: boolean;
}

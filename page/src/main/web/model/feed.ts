import { ask, Failure, watch } from "../api/client";
import { pause, repeat } from "../api/repeat";
import type { Duration, EntryPoint, Filter, Grouping, WatchResponse } from "../api/types";
import { Mirror } from "./mirror";
import type { Picture } from "./picture";

export interface News {
  /** Absent until the first has come, and after a refusal. */
  picture?: Picture;
  /** Why the picture is missing or old. */
  failure?: Failure;
  /** Why the grouping is missing or old. */
  ungrouped?: Failure;
}

/** A page that is cut off keeps its last picture until a new feed has one. */
export function succeeding(last: News | undefined, next: News): News {
  const failure = next.failure ?? last?.failure;
  return !next.picture && failure && !failure.isRefusal ? { ...next, failure, picture: last?.picture } : next;
}

/** An old picture may be of more than the namespace that is now asked for. */
export function narrowed(news: News, namespace: string): News {
  const { picture, failure } = news;
  if (!picture || !failure || !namespace) return news;
  const isIn = (each: { namespace: string }) => each.namespace === namespace;
  return {
    ...news,
    picture: {
      ...picture,
      edges: picture.edges.filter((edge) => isIn(edge.client) || isIn(edge.server)),
      workloads: new Map([...picture.workloads].filter(([, workload]) => isIn(workload))),
    },
  };
}

const TELL_EVERY_MS = 1_000;
const ASK_EVERY_MS = 2_000;
const ENTRY_POINTS_EVERY_MS = 30_000;
const LONGEST_RETRY_MS = 5_000;

/** A stream on which nothing changes is silent, and so is a dead one. Only answers tell them apart. */
const SILENCE_LIMIT_MS = 15_000;

/** Follows a controller until aborted, through lost connections, and tells of the whole picture each second. */
export class Feed {
  private readonly mirror = new Mirror();
  private grouping: Grouping | undefined;
  private entryPoints: EntryPoint[] = [];
  private failure: Failure | undefined;
  private ungrouped: Failure | undefined;
  private following = false;
  private clock = { time: 0, at: 0 };
  private heardAt = 0;

  constructor(
    private readonly request: { filter: Filter; idleAfter: Duration },
    private readonly isCapture: boolean,
    private readonly listener: (news: News) => void,
  ) {}

  /** It may be run again after an abort, and shows what it had meanwhile. */
  run(signal: AbortSignal): void {
    const timer = setInterval(() => this.tell(), TELL_EVERY_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
    void this.follow(signal);
    void this.group(signal);
  }

  private async follow(signal: AbortSignal): Promise<void> {
    const wanted = () => !signal.aborted;
    for (let failures = 0; wanted();) {
      const attempt = new AbortController();
      const either = AbortSignal.any([signal, attempt.signal]);
      try {
        await Promise.race([
          watch(this.request, either, (event) => {
            if (event.snapshot?.last) failures = 0;
            this.apply(event);
          }),
          this.refresh(either),
        ]);
      } catch (error) {
        const failure = Failure.of(error);
        // A stream ends whenever its token expires. That is no news if the next one opens.
        if (
          wanted() &&
          (++failures > 2 || (failure.isRefusal && !this.following) || failure.code === "DEADLINE_EXCEEDED")
        ) {
          this.failure = failure;
          if (failure.isRefusal) this.mirror.shown = undefined;
        }
      }
      attempt.abort();
      this.following = false;
      if (wanted()) this.tell();
      await pause(Math.min(100 * 2 ** failures, LONGEST_RETRY_MS), signal);
    }
  }

  private apply(event: WatchResponse): void {
    this.mirror.apply(event);
    this.heardAt = performance.now();
    this.clock = { time: Date.parse(event.time), at: this.heardAt };
    if (event.snapshot?.last) {
      this.following = true;
      this.failure = undefined;
      this.tell();
    }
  }

  /** Keeps the times of last use current, and throws once the controller stops answering. */
  private async refresh(signal: AbortSignal): Promise<void> {
    await pause(ASK_EVERY_MS, signal);
    return new Promise((_, reject) => {
      const work = async () => {
        const timer = setTimeout(
          () => reject(new Failure("DEADLINE_EXCEEDED", "the controller does not answer")),
          SILENCE_LIMIT_MS,
        );
        try {
          this.mirror.refresh((await ask("MapService/GetIdleness", this.request, signal)).workloads);
          this.heardAt = performance.now();
        } finally {
          clearTimeout(timer);
        }
      };
      void repeat(ASK_EVERY_MS, signal, work, (error) => {
        // A controller that sheds load turns questions away, but keeps its streams.
        if (Failure.of(error).code !== "RESOURCE_EXHAUSTED") reject(Failure.of(error));
      });
    });
  }

  private group(signal: AbortSignal): Promise<void> {
    const { filter } = this.request;
    let known = { names: "", at: -Infinity };
    const work = async () => {
      const first = !this.grouping;
      this.grouping = await ask("ApplicationService/GetApplications", { filter }, signal);
      this.ungrouped = undefined;
      if (first) this.tell();
      // Only the whole map says where entry points lead, and that is too large to ask for each time.
      const names = JSON.stringify(this.grouping.applications.flatMap((each) => each.entryPoints));
      if (names !== known.names || performance.now() - known.at > ENTRY_POINTS_EVERY_MS) {
        this.entryPoints = names === "[]" ? [] : (await ask("MapService/GetMap", { filter }, signal)).entryPoints;
        known = { names, at: performance.now() };
        this.tell();
      }
    };
    return repeat(ASK_EVERY_MS, signal, work, (error) => (this.ungrouped = Failure.of(error)));
  }

  private tell(): void {
    const { shown } = this.mirror;
    // What is cut off stands as of its last answer, and not of when its silence was noticed.
    const at = this.following ? performance.now() : this.heardAt;
    const ready = shown && (this.grouping ?? this.ungrouped);
    this.listener({
      failure: this.failure,
      ungrouped: this.grouping ? undefined : this.ungrouped,
      picture: ready && {
        now: this.clock.time + (this.isCapture ? 0 : at - this.clock.at),
        edges: [...shown.edges.values()],
        workloads: new Map(shown.workloads),
        gaps: [...shown.gaps.values()],
        grouping: this.grouping ?? { applications: [], shared: [] },
        entryPoints: this.entryPoints,
      },
    });
  }
}

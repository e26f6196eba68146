import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { ask, Failure } from "../api/client";
import { repeat } from "../api/repeat";
import type { Calls } from "../api/types";
import { Feed, narrowed, type News, succeeding } from "../model/feed";
import { toProto } from "../model/text";
import { readView, type View, writeView } from "../model/view";
import type { Go } from "./context";

/** Runs `start`, and aborts its signal when the inputs change or the component goes. */
export function useTask(start: (signal: AbortSignal) => void, inputs: unknown[]): void {
  useEffect(() => {
    const task = new AbortController();
    start(task.signal);
    return () => task.abort();
  }, inputs);
}

export function useView(): [View, Go] {
  const [view, setView] = useState(() => readView(location.search));
  useTask((signal) => addEventListener("popstate", () => setView(readView(location.search)), { signal }), []);
  const go: Go = (change, typing) => {
    const query = writeView({ ...readView(location.search), ...change });
    // The first key adds a view to the history, and further ones amend it.
    const amends = typing === true && history.state === "typed";
    if (query !== location.search) {
      history[amends ? "replaceState" : "pushState"](typing ? "typed" : null, "", location.pathname + query);
    }
    setView(readView(query));
  };
  return [view, go];
}

/** A new `attempt` starts afresh, as after signing in. */
export function useFeed({ namespace, workload, selector, after }: View, isCapture: boolean, attempt: number): News {
  const key = JSON.stringify([namespace, workload, selector, after, attempt]);
  const [latest, setLatest] = useState<{ key: string; news: News }>();
  useTask(
    (signal) => {
      const tell = (news: News) => signal.aborted || setLatest((last) => ({ key, news: succeeding(last?.news, news) }));
      const feed = new Feed({ filter: { namespace, workload, selector }, idleAfter: toProto(after) }, isCapture, tell);
      // A browser opens only six connections to a server, and a controller only so many streams: a hidden tab has none.
      let visit: AbortController | undefined;
      const follow = () => {
        visit?.abort();
        visit = new AbortController();
        if (!document.hidden) feed.run(AbortSignal.any([signal, visit.signal]));
      };
      document.addEventListener("visibilitychange", follow, { signal });
      follow();
    },
    [key],
  );
  return useMemo(
    () => narrowed(latest?.key === key ? latest.news : succeeding(latest?.news, {}), namespace),
    [latest, key],
  );
}

export interface Asked<A> {
  /** The latest, which is old if there is a failure too. */
  answer?: A;
  failure?: Failure;
}

/** Asks now, and again from time to time. While it waits, it returns an earlier answer only if that was about the same `subject`. */
export function useAnswer<M extends keyof Calls>(
  method: M,
  request: Calls[M][0],
  restMs: number,
  subject: unknown = request,
): Asked<Calls[M][1]> {
  const key = JSON.stringify(subject);
  const [latest, setLatest] = useState<Asked<Calls[M][1]> & { key: string }>();
  useTask(
    (signal) => {
      let answer: Calls[M][1] | undefined;
      const work = async () => {
        answer = await ask(method, request, signal);
        setLatest({ key, answer });
      };
      void repeat(restMs, signal, work, (error) => setLatest({ key, answer, failure: Failure.of(error) }));
    },
    [JSON.stringify(request)],
  );
  return latest?.key === key ? latest : {};
}

export type Theme = "light" | "dark";

const THEME = "ebb.theme";

/** The system's theme, unless the user has chosen the other. */
export function useTheme(): [Theme, () => void] {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const systems = (): Theme => (system.matches ? "dark" : "light");
  const current = (): Theme =>
    (["light", "dark"] as const).find((each) => each === localStorage.getItem(THEME)) ?? systems();
  const [theme, setTheme] = useState(current);
  useLayoutEffect(() => {
    const follow = () => setTheme(current());
    system.addEventListener("change", follow);
    return () => system.removeEventListener("change", follow);
  }, []);
  // Not in an effect, which would run after the map's has read the colours.
  if (document.documentElement.dataset.theme !== theme) document.documentElement.dataset.theme = theme;
  const toggle = () => {
    const other = theme === "dark" ? "light" : "dark";
    if (other === systems()) localStorage.removeItem(THEME);
    else localStorage.setItem(THEME, other);
    setTheme(other);
  };
  return [theme, toggle];
}

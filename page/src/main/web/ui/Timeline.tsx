import { useEffect, useState } from "preact/hooks";
import type { Activity, Filter, Step } from "../api/types";
import { duration, fromProto, moment, parseDuration, toProto } from "../model/text";
import { type Span, SPANS } from "../model/view";
import { usePage } from "./context";
import { type Asked, useAnswer } from "./hooks";

const WORDS: Record<Step, string> = {
  USED: "used",
  CHATTER: "own calls or clockwork",
  QUIET: "quiet",
  UNOBSERVED: "not observed",
};

export function useActivity(filter: Filter): Asked<Activity> {
  const chosen = usePage().view.span;
  const [fitted, setFitted] = useState<Span>("1d");
  const span = chosen || fitted;
  const request = { filter, span: toProto(span), step: toProto(SPANS[span]) };
  const asked = useAnswer("ApplicationService/GetActivity", request, 15_000, [filter, chosen]);
  useEffect(() => {
    if (asked.answer && !chosen) setFitted(spanFor(asked.answer));
  }, [asked.answer]);
  return asked;
}

/** The shortest that holds all that was observed, with room to spare. */
function spanFor({ timelines, step }: Activity): Span {
  const known = timelines.reduce((most, { steps }) => {
    const first = steps.findIndex((each) => each !== "UNOBSERVED");
    return Math.max(most, first < 0 ? 0 : steps.length - first);
  }, 0);
  return (["1h", "6h"] as const).find((span) => known * fromProto(step) < (parseDuration(span) ?? 0)) ?? "1d";
}

/** That of an answer. */
export const spanOf = ({ step }: Activity): Span =>
  (Object.keys(SPANS) as Span[]).find((span) => toProto(SPANS[span]) === step) ?? "1d";

/** One bar of time, in which equal steps run together. Height tells them apart, as well as colour. */
export function Strip({ activity, steps }: { activity: Activity; steps: Step[] | undefined }) {
  if (!steps) return <span class="muted">no history yet</span>;
  const timeOf = (index: number) => moment(Date.parse(activity.from) + index * fromProto(activity.step));
  const runs: { step: Step; start: number; end: number }[] = [];
  steps.forEach((step, index) => {
    const last = runs.at(-1);
    if (last?.step === step) last.end++;
    else runs.push({ step, start: index, end: index + 1 });
  });
  const used = steps.filter((step) => step === "USED").length;
  return (
    <div class="strip" role="img" aria-label={`Used in ${used} of ${steps.length} steps`}>
      {runs.map(({ step, start, end }) => (
        <i
          class={step}
          style={{ flexGrow: end - start }}
          onPointerEnter={(event) => (event.currentTarget.title = `${WORDS[step]}: ${timeOf(start)} to ${timeOf(end)}`)}
        />
      ))}
    </div>
  );
}

/** Into how many parts each span divides evenly. */
const MARKS: Record<Span, number> = { "1h": 4, "6h": 6, "1d": 4, "7d": 7 };

export function Axis({ activity }: { activity: Activity }) {
  const marks = MARKS[spanOf(activity)];
  const span = (activity.timelines[0]?.steps.length ?? 0) * fromProto(activity.step);
  return (
    <div class="axis">
      {Array.from({ length: marks }, (_, index) => (
        <span>{duration((span * (marks - index)) / marks)} ago</span>
      ))}
      <span>now</span>
    </div>
  );
}

export function StepLegend() {
  return (
    <div class="legend">
      {Object.entries(WORDS).map(([step, words]) => (
        <span>
          <span class="strip sample">
            <i class={step} />
          </span>
          {words}
        </span>
      ))}
    </div>
  );
}

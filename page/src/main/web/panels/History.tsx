import type { Activity, Peer } from "../api/types";
import { type Span, SPANS } from "../model/view";
import { usePage } from "../ui/context";
import { Answer, Section } from "../ui/parts";
import { Axis, spanOf, StepLegend, Strip, useActivity } from "../ui/Timeline";

/** One timeline: the one that `isWanted`, of `member` or of its application. */
export function History({
  member,
  isWanted,
}: {
  member: Peer;
  isWanted: (timeline: Activity["timelines"][0]) => boolean;
}) {
  const { view, go } = usePage();
  const asked = useActivity({ namespace: member.namespace, workload: member.name });
  const shown = view.span || (asked.answer && spanOf(asked.answer));
  return (
    <Section title="Activity">
      <div class="spans" role="group" aria-label="How far back">
        {(Object.keys(SPANS) as Span[]).map((span) => (
          <button aria-pressed={shown === span} onClick={() => go({ span })}>
            {span}
          </button>
        ))}
      </div>
      <Answer asked={asked}>
        {(activity) => (
          <>
            <Strip activity={activity} steps={activity.timelines.find(isWanted)?.steps} />
            <Axis activity={activity} />
            <StepLegend />
          </>
        )}
      </Answer>
    </Section>
  );
}

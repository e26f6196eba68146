import type { Activity, Peer } from "../api/types";
import { SPANS, type View } from "../model/view";
import { usePage } from "../ui/context";
import { Answer, Section } from "../ui/parts";
import { Axis, StepLegend, Strip, useActivity } from "../ui/Timeline";

/** One timeline: the one that `isWanted`, of `member` or of its application. */
export function History({
  member,
  isWanted,
}: {
  member: Peer;
  isWanted: (timeline: Activity["timelines"][0]) => boolean;
}) {
  const { view, go } = usePage();
  return (
    <Section title="Activity">
      <div class="spans" role="group" aria-label="How far back">
        {(Object.keys(SPANS) as View["span"][]).map((span) => (
          <button aria-pressed={view.span === span} onClick={() => go({ span })}>
            {span}
          </button>
        ))}
      </div>
      <Answer asked={useActivity({ namespace: member.namespace, workload: member.name })}>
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

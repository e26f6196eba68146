import type { Caller, Idleness } from "../api/types";
import { titleOf } from "../model/groups";
import { edgeKeyOf, keyOf, lastSeenOf, nameOf } from "../model/peers";
import { bytes, counted, duration, fromProto, parseDuration, sentence, toProto } from "../model/text";
import { usePage } from "../ui/context";
import { useAnswer } from "../ui/hooks";
import { Answer, Code, Gaps, Paged, Section, StatusBadge, To } from "../ui/parts";
import { RuleSections, useRules } from "../ui/RulesTab";
import { EdgeItem, EdgeList } from "./Edges";
import { History } from "./History";

/** A window ends where coverage does, which is this much before now at most. */
const COVERAGE_LAG_MS = 5_000;

/** Why a workload is in its state. */
export function Why({ workload }: { workload: Idleness }) {
  const { view, picture, groups } = usePage();
  const id = keyOf(workload);
  const peer = { group: workload.group, kind: workload.kind, namespace: workload.namespace, name: workload.name };
  const asked = useAnswer(
    "ApplicationService/GetExplanation",
    { workload: peer, idleAfter: toProto(view.after) },
    3_000,
  );
  const rules = useRules(workload.namespace).answer?.rules;
  const group = groups.find((each) => each.application && each.workloads.includes(workload));
  const windowStart = picture.now - (parseDuration(view.after) ?? 0) - COVERAGE_LAG_MS;
  const shared = picture.grouping.shared.find((each) => keyOf(each.workload) === id);
  return (
    <>
      <div class="verdict">
        <StatusBadge workloads={[workload]} />
        <p>{sentence(workload.reason)}</p>
        {group && (
          <p class="muted">
            Part of <To change={{ select: group.id }}>{titleOf(group)}</To>
          </p>
        )}
        {shared && <p class="muted">Shared: {shared.reason}</p>}
      </div>
      <RuleSections rules={rules} workloads={[peer]} />
      <History
        member={peer}
        isWanted={(timeline) => timeline.workload !== undefined && keyOf(timeline.workload) === id}
      />
      <Answer asked={asked}>
        {({ usedBy, notCounted, omitted, gaps }) => (
          <>
            <Users callers={usedBy} since={workload.state === "ACTIVE" ? windowStart : undefined} />
            <Callers title="Not counted" callers={notCounted} none="No probes, scrapes or ignored calls." />
            {omitted > 0 && <p class="muted">{counted(omitted, "older caller")} left out.</p>}
            <Section title="Gaps in coverage">
              {gaps.length > 0 ? <Gaps gaps={gaps} /> : <p class="muted">None on record.</p>}
            </Section>
          </>
        )}
      </Answer>
      <EdgeList title="What it calls" edges={picture.edges.filter((edge) => keyOf(edge.client) === id)} side="server" />
    </>
  );
}

/** `since` is the start of the window, if the workload is awake. */
function Users({ callers, since }: { callers: Caller[]; since: number | undefined }) {
  if (since === undefined) return <Callers title="Who used it" callers={callers} none="No use was seen." />;
  const earlier = callers.filter(({ edge }) => lastSeenOf(edge) < since);
  return (
    <>
      <Callers
        title="Why it is awake"
        callers={callers.filter((each) => !earlier.includes(each))}
        none="No use was seen."
      />
      {earlier.length > 0 && <Callers title="Who used it earlier" callers={earlier} none="" />}
    </>
  );
}

function Callers({ title, callers, none }: { title: string; callers: Caller[]; none: string }) {
  return (
    <Section title={title}>
      {callers.length === 0 && <p class="muted">{none}</p>}
      <Paged items={callers} size={10}>
        {({ edge, sameApplication, clockwork, ignoreRule, note }) => (
          <EdgeItem key={edgeKeyOf(edge)} edge={edge} name={nameOf(edge.client)}>
            {sameApplication && <p class="muted">In the same application.</p>}
            {clockwork && (
              <p>
                <span class="tag clockwork">clockwork</span> {bytes(Number(clockwork.bytes))} every{" "}
                {duration(fromProto(clockwork.period))}, {counted(clockwork.calls, "time")} in a row
              </p>
            )}
            {note && <p class="muted">{sentence(note)}</p>}
            {ignoreRule && <Code text={`--ignore '${ignoreRule}'`} />}
          </EdgeItem>
        )}
      </Paged>
    </Section>
  );
}

import type { Application, Peer, Rule } from "../api/types";
import type { Group } from "../model/groups";
import { keyOf } from "../model/peers";
import { sentence } from "../model/text";
import { usePage } from "../ui/context";
import { Answer, Paged, PeerLink, Section, StatusBadge, To } from "../ui/parts";
import { Advice, useRecommendations } from "../ui/RecommendationsTab";
import { RuleSections, useRules } from "../ui/RulesTab";
import { EdgeList } from "./Edges";
import { History } from "./History";
import { Obstacles } from "./Obstacles";

const MEANINGS: Partial<Record<Group["kind"], string>> = {
  standalone: "Nothing was seen to use these workloads, or to be used by them.",
  shared: "These serve many applications, and are part of none.",
  ungrouped: "The controller has not placed these in an application.",
};

export function GroupDetails({ group }: { group: Group }) {
  const { view, picture } = usePage();
  const { application, workloads } = group;
  const members = new Set(workloads.map(keyOf));
  const [member] = workloads;
  const rules = useRules(group.namespace || view.namespace).answer?.rules;
  const uses = picture.edges.filter(
    (edge) => edge.class === "USE" && members.has(keyOf(edge.server)) && !members.has(keyOf(edge.client)),
  );
  return (
    <>
      <div class="verdict">{application ? <StatusBadge workloads={workloads} /> : <p>{MEANINGS[group.kind]}</p>}</div>
      {application && <RuleSections rules={rules} workloads={workloads} />}
      {application && member && (
        <History member={member} isWanted={(timeline) => timeline.application === application.id} />
      )}
      {application && <Obstacles application={application} />}
      <Section title="Workloads">
        <Paged items={workloads} size={20}>
          {(workload) => (
            <div key={keyOf(workload)} class="item line">
              <PeerLink peer={workload} short={group.kind !== "shared"} />
              <StatusBadge workloads={[workload]} />
            </div>
          )}
        </Paged>
      </Section>
      {group.entryPoints.length > 0 && (
        <Section title="Entry points">
          {group.entryPoints.map(({ peer, hosts }) => (
            <div class="item line">
              <To change={{ select: `${keyOf(peer)}@${group.id}` }}>{hosts.join(", ") || peer.name}</To>
              <span class="muted">{peer.kind}</span>
            </div>
          ))}
        </Section>
      )}
      {application && member && (
        <>
          <EdgeList title="Used from outside by" edges={uses} side="client" />
          {application.dependsOn.length > 0 && (
            <Section title="Depends on">
              {application.dependsOn.map((peer) => (
                <div class="item">
                  <PeerLink peer={peer} />
                </div>
              ))}
            </Section>
          )}
          <Recommended application={application} member={member} rules={rules} />
        </>
      )}
    </>
  );
}

function Recommended({ application, member, rules }: { application: Application; member: Peer; rules?: Rule[] }) {
  return (
    <Section title="Recommendation">
      <Answer asked={useRecommendations({ namespace: member.namespace, workload: member.name })}>
        {({ recommendations, notice }) => {
          const own = recommendations.find((each) => each.application.id === application.id);
          return (
            <>
              {own ? <Advice recommendation={own} rules={rules} /> : <p class="muted">None yet.</p>}
              {own?.ruleYaml && notice && <p class="muted">{sentence(notice)}</p>}
            </>
          );
        }}
      </Answer>
    </Section>
  );
}

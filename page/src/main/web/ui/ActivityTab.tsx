import type { Activity } from "../api/types";
import { type Group, narrow, titleOf } from "../model/groups";
import { keyOf } from "../model/peers";
import { summary } from "../model/scene";
import { duration, fromProto } from "../model/text";
import { usePage } from "./context";
import { Answer, Badge, Paged, PeerLink, StatusBadge, To } from "./parts";
import { Axis, StepLegend, Strip, useActivity } from "./Timeline";

export function ActivityTab() {
  const { view, groups } = usePage();
  return (
    <div class="sheet activity">
      <Answer asked={useActivity({ namespace: view.namespace })}>
        {(activity) => <Rows activity={activity} groups={narrow(groups, view)} />}
      </Answer>
    </div>
  );
}

function Rows({ activity, groups }: { activity: Activity; groups: Group[] }) {
  const { picture } = usePage();
  const steps = new Map(
    activity.timelines.map((each) => [each.workload ? keyOf(each.workload) : each.application, each.steps]),
  );
  return (
    <>
      <div class="line">
        <h2>Activity, in steps of {duration(fromProto(activity.step))}</h2>
        <StepLegend />
      </div>
      <div class="row scale">
        <Axis activity={activity} />
      </div>
      <Paged items={groups} size={20}>
        {(group) => {
          const { state, caption } = summary(group, picture.now);
          return (
            <section key={group.id} class="card" aria-label={titleOf(group)}>
              <div class="row head">
                <To change={{ select: group.id }}>{titleOf(group)}</To>
                <Badge state={state}>{caption}</Badge>
                {group.application && <Strip activity={activity} steps={steps.get(group.application.id)} />}
              </div>
              <Paged items={group.workloads} size={20}>
                {(workload) => (
                  <div key={keyOf(workload)} class="row">
                    <PeerLink peer={workload} short={group.kind !== "shared"} />
                    <StatusBadge workloads={[workload]} />
                    <Strip activity={activity} steps={steps.get(keyOf(workload))} />
                  </div>
                )}
              </Paged>
            </section>
          );
        }}
      </Paged>
    </>
  );
}

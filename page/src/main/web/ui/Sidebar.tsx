import { focusOf, type Group, isFocus, narrow, titleOf } from "../model/groups";
import { summary } from "../model/scene";
import { counted } from "../model/text";
import { usePage } from "./context";
import { Badge, Paged, To } from "./parts";

export function Sidebar() {
  const { view, groups } = usePage();
  const listed = narrow(groups, { ...view, application: "" });
  return (
    <nav class="sidebar" aria-label="Applications">
      <h3>{counted(listed.filter((group) => group.kind === "application").length, "application")}</h3>
      <Paged items={listed} size={100}>
        {(group) => <Row key={group.id} group={group} />}
      </Paged>
      <a class="licences" href="licences.txt">
        Third-party licences
      </a>
    </nav>
  );
}

function Row({ group }: { group: Group }) {
  const { view, picture } = usePage();
  const { state, caption } = summary(group, picture.now);
  const focused = isFocus(group, view);
  const change = focused ? { application: "", select: "" } : { application: focusOf(group), select: group.id };
  return (
    <To class={`group ${group.kind}`} change={change} aria-current={focused} title={titleOf(group)}>
      <b>{titleOf(group)}</b>
      <span class="line">
        <Badge state={state}>{caption}</Badge>
        {state && <span class="muted">{counted(group.workloads.length, "workload")}</span>}
      </span>
    </To>
  );
}

import type { Application, ApplicationState, Diagnosis } from "../api/types";
import { duration, fromProto, sentence, toProto } from "../model/text";
import { usePage } from "../ui/context";
import { useAnswer } from "../ui/hooks";
import { Answer, Code, Paged, Section } from "../ui/parts";

const STATES: Record<ApplicationState, (window: string) => string> = {
  IN_USE: () => "It is in use",
  MACHINES_ONLY: (window) => `Nobody but machines has called it for ${window}`,
  IDLE: (window) => `It has been idle for ${window}`,
  ASLEEP: () => "It is asleep",
  UNKNOWN: (window) => `It shows no use, but was not covered for a whole ${window}`,
};

/** All that keeps an application awake, under each rule that covers a part of it. */
export function Obstacles({ application: { namespace, name } }: { application: Application }) {
  const idleAfter = toProto(usePage().view.after);
  const asked = useAnswer("ApplicationService/GetDiagnoses", { namespace, application: name, idleAfter }, 3_000);
  return (
    <Section title="What keeps it awake">
      <Answer asked={asked}>
        {({ diagnoses }) => (
          <>
            {diagnoses.map((each) => (
              <Findings key={each.name} diagnosis={each} />
            ))}
          </>
        )}
      </Answer>
    </Section>
  );
}

function Findings({ diagnosis }: { diagnosis: Diagnosis }) {
  const { name, hasRule, state, idleAfter, obstacles, patchCommand } = diagnosis;
  return (
    <>
      <p>
        {STATES[state](duration(fromProto(idleAfter)))}
        {hasRule ? `, by the rule ${name}.` : "."}
      </p>
      <Paged items={obstacles} size={10}>
        {({ reason, evidence, cure, risk, inPatch }) => {
          const [first, ...rest] = evidence.trim().split("\n");
          return (
            <div class="item">
              <p>
                <b>{reason}</b>: {first}
              </p>
              {rest.length > 0 && <Code text={rest.join("\n")} />}
              {cure && (
                <p class="cure">
                  <code>{cure}</code> {!inPatch && <span class="muted">(not in the patch)</span>}
                </p>
              )}
              {risk && <p class="muted">{sentence(risk)}</p>}
            </div>
          );
        }}
      </Paged>
      {patchCommand && (
        <>
          <p>{hasRule ? "One patch applies the cures:" : "Once it has a rule, one patch applies the cures:"}</p>
          <Code text={patchCommand} />
        </>
      )}
    </>
  );
}

import type { Application, Filter, Recommendation, Rule, Trial } from "../api/types";
import { applicationGroupId, narrow } from "../model/groups";
import { byName, keyOf } from "../model/peers";
import { counted, duration, fromProto, number, sentence } from "../model/text";
import { pricesOf } from "../model/view";
import { usePage } from "./context";
import { Create } from "./Controls";
import { PriceFields } from "./PriceFields";
import { useAnswer } from "./hooks";
import { Answer, Code, Paged, To } from "./parts";
import { useRules } from "./RulesTab";

const OUTCOMES: Record<string, string> = {
  RECOMMENDED: "recommended",
  HISTORY_TOO_SHORT: "history too short",
  HAS_RULE: "has a rule",
  TOO_BUSY: "too busy",
  NOTHING_TO_STOP: "nothing to stop",
  CANNOT_WAKE: "nothing could wake it",
  SHARED_BROKER: "a shared broker",
  WAKER_COSTS_MORE: "too small to pay",
};

export function useRecommendations(filter: Filter) {
  const { cpu, memory } = pricesOf(usePage().view);
  const request = { filter, cpuPrice: cpu, memoryPrice: memory };
  return useAnswer("ApplicationService/GetRecommendations", request, 30_000, filter);
}

/** What frees the most comes first. */
function byWorth(a: Recommendation, b: Recommendation): number {
  const rank = (each: Recommendation) => Object.keys(OUTCOMES).indexOf(each.outcome);
  const worth = ({ chosen }: Recommendation) => chosen?.estimatedSaving ?? chosen?.cpuHours ?? 0;
  return rank(a) - rank(b) || worth(b) - worth(a) || byName(a.application.id, b.application.id);
}

export function RecommendationsTab() {
  const { view, groups } = usePage();
  const rules = useRules(view.namespace).answer?.rules;
  const shown = new Set(narrow(groups, view).flatMap((group) => group.workloads.map(keyOf)));
  const ids = new Set(groups.map((group) => group.id));
  const selectionOf = ({ id, workloads: [only] }: Application) =>
    ids.has(applicationGroupId(id)) || !only ? applicationGroupId(id) : keyOf(only);
  const isShown = ({ application }: Recommendation) => application.workloads.some((each) => shown.has(keyOf(each)));
  return (
    <div class="sheet recommendations">
      <div class="line">
        <h2>Recommendations</h2>
        <PriceFields />
      </div>
      <Answer asked={useRecommendations({ namespace: view.namespace })}>
        {({ recommendations, notice }) => (
          <>
            {notice && <p class="muted">{sentence(notice)}</p>}
            {!recommendations.some(isShown) && <p>No application is in view. Shared workloads get no rule.</p>}
            <Paged items={recommendations.filter(isShown).sort(byWorth)} size={20}>
              {(each) => (
                <section key={each.application.id} class="card" aria-label={each.application.id}>
                  <div class="line">
                    <h3>
                      <To change={{ select: selectionOf(each.application) }}>{each.application.id}</To>
                    </h3>
                    <span class={`tag ${each.outcome}`}>{OUTCOMES[each.outcome] ?? each.outcome}</span>
                  </div>
                  <Advice recommendation={each} rules={rules} />
                </section>
              )}
            </Paged>
          </>
        )}
      </Answer>
    </div>
  );
}

/** A trial's figures, by name. */
function figures(trial: Trial): [string, string][] {
  const all: [string, string][] = [
    ["idle after", duration(fromProto(trial.idleAfter))],
    ["asleep", `${Math.floor(trial.asleepShare * 100 + 1e-9)}%`],
    ["wakes", number(trial.wakes)],
    ["CPU hours freed", number(trial.cpuHours, 1)],
    ["GiB hours freed", number(trial.memoryGibHours, 1)],
  ];
  return trial.estimatedSaving === undefined ? all : [...all, ["saved (estimate)", number(trial.estimatedSaving, 2)]];
}

/** One recommendation's reasons and its rule. `rules` are those that exist, once that is known. */
export function Advice({ recommendation, rules }: { recommendation: Recommendation; rules: Rule[] | undefined }) {
  const { summary, outcome, chosen, trials, notes, ruleYaml, history, observed } = recommendation;
  const [first] = trials;
  return (
    <div class="advice">
      <p>{sentence(summary)}</p>
      {chosen && outcome === "RECOMMENDED" && (
        <div class="figures">
          {figures(chosen).map(([name, value]) => (
            <div>
              <b>{value}</b> {name}
            </div>
          ))}
        </div>
      )}
      {notes.map((note) => (
        <p class="muted">{sentence(note)}</p>
      ))}
      {ruleYaml && (
        <details class="rule">
          <summary>The rule, as YAML</summary>
          <Code text={ruleYaml} />
        </details>
      )}
      {first && (
        <details>
          <summary>
            {counted(trials.length, "idle time")} tried on {duration(fromProto(history))} of history,{" "}
            {duration(fromProto(observed))} of it observed
          </summary>
          <table>
            <thead>
              <tr>
                {figures(first).map(([name]) => (
                  <th>{name}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {trials.map((trial) => (
                <tr aria-current={trial.idleAfter === chosen?.idleAfter}>
                  {figures(trial).map(([, value]) => (
                    <td>{value}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </details>
      )}
      {ruleYaml && rules && <Create recommendation={recommendation} rules={rules} />}
    </div>
  );
}

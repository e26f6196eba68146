package dev.ebb.operator.admin.migrate;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleName;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.NamePatterns;
import dev.ebb.operator.admin.migrate.OldRuleTargets.Workload;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The rules that Ebb would have in place of some old ones, and all that is lost on the way. */
public final class Migration {
    private static final Pattern NAME = Pattern.compile("[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?");
    private static final int MAX_DEPENDENCIES = 20;
    private static final int MAX_WORKLOADS = 200;

    private final ClusterObjects objects;
    private final OldRuleTargets targets;
    private final RuleClaims claims;

    /** The new rules that stand for no old one, but for a dependency. */
    private final List<NewRule> implied = new ArrayList<>();

    /** Which of Ebb's rules, new or not, stands for each old one. */
    private final Map<RuleName, RuleName> successors = new HashMap<>();

    private final List<String> notes = new ArrayList<>();

    /** An old rule with no namespace is in {@code fallbackNamespace}. */
    public Migration(List<Tree> oldRules, ClusterObjects objects, String fallbackNamespace) {
        this.objects = objects;
        targets = new OldRuleTargets(objects);
        claims = new RuleClaims(objects);
        List<OldRule> all = oldRules.stream()
                .map(each -> OldRule.read(each, fallbackNamespace))
                .distinct()
                .sorted(Comparator.comparing(each -> each.id().toString()))
                .toList();
        Map<OldRule, NewRule> converted = new LinkedHashMap<>();
        for (OldRule old : all) {
            try {
                converted.put(old, convert(old));
            } catch (NotConvertible e) {
                notes.add("skipped " + old.id() + ": " + e.reason());
            }
        }
        converted.forEach((old, rule) -> {
            noteDropped(old);
            link(old, rule);
        });
        ListMultimap<String, OldRule> given =
                Multimaps.index(all, old -> old.id().namespace());
        Map<String, Optional<OldRule>> disabled = new HashMap<>();
        implied.forEach(rule -> enableImplied(
                rule,
                disabled.computeIfAbsent(
                        rule.id.namespace(), namespace -> disabledIn(namespace, given.get(namespace)))));
    }

    private NewRule convert(OldRule old) {
        if (!NAME.matcher(old.id().name()).matches()
                || !Installation.isNamespace(old.id().namespace())) {
            throw new NotConvertible("its name or its namespace is not one that Kubernetes allows");
        }
        Duration idleAfter = old.idleAfter();
        boolean hidePage = old.hidesPage();
        boolean enabled = old.isEnabled();
        var _ = old.dependencies();
        Workload workload = targets.of(old);
        if (claims.covering(workload) instanceof RuleName rule) {
            successors.putIfAbsent(old.id(), rule);
            throw new NotConvertible("Ebb's rule " + rule + " covers " + workload.title() + " already");
        }
        OldRuleTargets.requireWorking(workload);
        NewRule rule = claims.add(new NewRule(old.id(), List.of(workload.peer()), idleAfter, hidePage));
        rule.enabled = enabled;
        if (!enabled) {
            notes.add(rule.id + ": stays in DryRun: the old rule is disabled");
        }
        successors.put(old.id(), rule.id);
        return rule;
    }

    /** An old rule that may be disabled, and was not converted. Those that were not asked for count too. */
    private Optional<OldRule> disabledIn(String namespace, List<OldRule> given) {
        return Stream.concat(
                        given.stream(), objects.oldRules(namespace).stream().map(each -> OldRule.read(each, namespace)))
                .filter(old -> old.mayBeDisabled() && !successors.containsKey(old.id()))
                .findFirst();
    }

    /** It must not stop what the old tool was told to leave running. */
    private void enableImplied(NewRule rule, Optional<OldRule> disabled) {
        if (disabled.isPresent()) {
            notes.add("%s: stays in DryRun: it may cover the workload of %s, which is not enabled and was not converted"
                    .formatted(rule.id, disabled.get().id()));
        } else if (rule.neededBy.stream().noneMatch(other -> other.enabled)) {
            notes.add(rule.id + ": stays in DryRun: only disabled rules depend on it");
        } else {
            rule.enabled = true;
        }
    }

    private void noteDropped(OldRule old) {
        if (old.spec().at("service", "port").exists()) {
            drop(old, "service.port", "every port of the workload's Services wakes it");
        }
        if (!old.spec().children("ingress").isEmpty()) {
            drop(old, "ingress", "Ebb stands in at the Service, behind any Ingress and any controller");
        }
        if (targets.isRerouted(old)) {
            notes.add("%s: the Ingress %s does not lead to the Service %s: put it back when you remove the old rule"
                    .formatted(
                            old.id(),
                            old.spec().text("ingress", "name"),
                            old.spec().text("service", "name")));
        }
        old.unknownFields().forEach(field -> drop(old, field, "Ebb does not know it"));
    }

    private void drop(OldRule old, String field, String why) {
        notes.add(old.id() + ": dropped " + field + ": " + why);
    }

    private void link(OldRule old, NewRule rule) {
        List<Tree> dependencies = old.dependencies();
        for (int index = 0; index < dependencies.size(); index++) {
            String field = "dependencies[" + index + "]";
            Tree selector = dependencies.get(index).at("selector");
            try {
                requireRoom(rule);
                if (OldRule.namesOnlyANamespace(selector)) {
                    String namespace = selector.at("workload", "namespace").or(selector.text("namespace"));
                    dependOnAll(rule, namespace, why -> drop(old, "a part of " + field, why));
                } else {
                    depend(rule, dependency(rule, selector));
                }
                if (dependencies.get(index).at("wait").exists()) {
                    drop(old, field + ".wait", "Ebb waits until the dependency is ready, and no longer");
                }
            } catch (NotConvertible e) {
                drop(old, field, e.reason());
            }
        }
    }

    private static void requireRoom(NewRule rule) {
        if (rule.dependsOn.size() == MAX_DEPENDENCIES) {
            throw new NotConvertible("a rule has at most " + MAX_DEPENDENCIES);
        }
    }

    private void dependOnAll(NewRule rule, String namespace, Consumer<String> dropped) {
        List<Workload> workloads = targets.selectable(namespace);
        List<RuleName> others = claims.in(namespace);
        if (others.isEmpty()) {
            depend(rule, imply(rule, new RuleName(namespace, namespace), workloads, List.of()));
            return;
        }
        // A selector would claim their workloads a second time.
        List<Workload> rest =
                workloads.stream().filter(each -> claims.covering(each) == null).toList();
        if (!rest.isEmpty()) {
            List<Peer> named = rest.stream().map(Workload::peer).distinct().toList();
            attempt(
                    () -> depend(rule, imply(rule, new RuleName(namespace, namespace + "-rest"), rest, named)),
                    dropped);
        }
        others.stream()
                .filter(each -> !each.equals(rule.id))
                .forEach(each -> attempt(() -> depend(rule, each), dropped));
    }

    private static void attempt(Runnable step, Consumer<String> dropped) {
        try {
            step.run();
        } catch (NotConvertible e) {
            dropped.accept(e.reason());
        }
    }

    /** A rule for workloads that were named only by their namespace. With none {@code named}, for all of it. */
    private RuleName imply(NewRule dependant, RuleName id, List<Workload> covered, List<Peer> named) {
        if (NamePatterns.isSystem(id.namespace(), new Installation(Installation.DEFAULT_NAMESPACE))) {
            throw new NotConvertible(id.namespace() + " is a part of the cluster itself, which is left running");
        }
        if (covered.isEmpty() || covered.size() > MAX_WORKLOADS) {
            throw new NotConvertible("%s has %d Deployments and StatefulSets to cover, and a rule takes from 1 to %d"
                    .formatted(id.namespace(), covered.size(), MAX_WORKLOADS));
        }
        implied.add(claims.add(new NewRule(id, named, dependant.idleAfter, false)));
        notes.add(dependant.id + ": its dependency on the namespace " + id.namespace() + " gets the rule " + id);
        covered.forEach(each -> attempt(() -> OldRuleTargets.requireWorking(each), why -> notes.add(id + ": " + why)));
        return id;
    }

    private RuleName dependency(NewRule rule, Tree selector) {
        String namespace = selector.at("namespace").or(rule.id.namespace());
        if (!selector.text("ruleName").isEmpty()) {
            RuleName named = new RuleName(namespace, selector.text("ruleName"));
            if (!successors.containsKey(named) && claims.existing(named) == null) {
                throw new NotConvertible("the rule " + named + " was not converted");
            }
            return successors.getOrDefault(named, named);
        }
        Tree wanted = selector.at("workload");
        if (wanted.text("name").isEmpty()) {
            throw new NotConvertible(
                    "its selector has neither ruleName nor workload.name, and is not a namespace alone");
        }
        Workload workload =
                targets.named(wanted.text("type"), wanted.at("namespace").or(namespace), wanted.text("name"));
        if (claims.covering(workload) instanceof RuleName covering) {
            return covering;
        }
        // A rule of its own lets several depend on it.
        OldRuleTargets.requireWorking(workload);
        RuleName own = new RuleName(workload.namespace(), workload.name());
        implied.add(claims.add(new NewRule(own, List.of(workload.peer()), rule.idleAfter, false)));
        notes.add(rule.id + ": its dependency " + workload.title() + " gets the rule " + own);
        return own;
    }

    private void depend(NewRule rule, RuleName name) {
        if (rule.dependsOn.contains(name)) {
            return;
        }
        requireRoom(rule);
        boolean foreign = !name.namespace().equals(rule.id.namespace());
        if (claims.made(name) instanceof NewRule other) {
            if (other.leadsTo(rule)) {
                throw new NotConvertible(name + " depends on this rule in turn");
            }
            rule.needs.add(other);
            other.neededBy.add(rule);
            if (foreign) {
                other.allowDependants.add(rule.id.namespace());
            }
        } else if (foreign
                && !(claims.existing(name) instanceof Rule other
                        && other.settings().allows(rule.id.namespace()))) {
            throw new NotConvertible(
                    "Ebb's rule " + name + " lacks " + rule.id.namespace() + " in its allowDependants");
        }
        rule.dependsOn.add(name);
    }

    /** A line for each rule that is skipped, and each field that is dropped. They hold text from the rules. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    public int size() {
        return claims.made().size();
    }

    /** How many of the new rules are in DryRun whatever mode is asked for. */
    public int disabled() {
        return (int) claims.made().stream().filter(rule -> !rule.enabled).count();
    }

    private Set<NewRule> inOrder() {
        Set<NewRule> order = new LinkedHashSet<>();
        claims.made().forEach(rule -> rule.addWithNeeds(order));
        return order;
    }

    public String yaml(boolean enforce) {
        return inOrder().stream()
                .map(rule -> "---\n" + KubeJson.yaml(rule.manifest(enforce)))
                .collect(Collectors.joining());
    }

    /** Creates the rules, and tells of each. It changes none that exists. Throws a {@link Failure} at the first refusal. */
    public void apply(ApiTransport api, boolean enforce, Consumer<String> created) {
        for (NewRule rule : inOrder()) {
            try {
                api.post(Rule.path(rule.id.namespace(), ""), rule.manifest(enforce));
                created.accept(rule.id.toString());
            } catch (IOException e) {
                String cure = e instanceof ApiException refusal && refusal.isNotFound() ? "; is Ebb installed?" : "";
                throw new Failure("can't create the rule " + rule.id + ": " + KubeClients.cause(e) + cure, e);
            }
        }
    }
}

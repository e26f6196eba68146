package dev.ebb.controller.migrate;

import dev.ebb.controller.kube.Names;
import dev.ebb.controller.migrate.Targets.Workload;
import dev.ebb.controller.rules.Rule;
import dev.ebb.inventory.kube.Api;
import dev.ebb.inventory.kube.Installation;
import dev.ebb.inventory.kube.Kube;
import dev.ebb.inventory.kube.Refusal;
import dev.ebb.inventory.kube.Tree;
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
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The rules that Ebb would have in place of some old ones, and all that is lost on the way. */
public final class Migration {
    private static final Pattern NAME = Pattern.compile("[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?");
    private static final int MAX_DEPENDENCIES = 20;
    private static final int MAX_WORKLOADS = 200;

    private final Census census;
    private final Targets targets;
    private final Claims claims;

    /** The new rules that stand for no old one, but for a dependency. */
    private final List<NewRule> implied = new ArrayList<>();

    /** Which of Ebb's rules, new or not, stands for each old one. */
    private final Map<Rule.Name, Rule.Name> successors = new HashMap<>();

    private final List<String> notes = new ArrayList<>();

    /** The old rules in one namespace or, if that is empty, in all. */
    public static List<Tree> oldRules(Census source, String namespace) {
        return source.list(OldRule.API_VERSION, Rule.KIND, namespace);
    }

    /** An old rule with no namespace is in {@code fallbackNamespace}. */
    public Migration(List<Tree> oldRules, Census census, String fallbackNamespace) {
        this.census = census;
        targets = new Targets(census);
        claims = new Claims(census);
        List<OldRule> all = oldRules.stream()
                .map(each -> OldRule.read(each, fallbackNamespace))
                .distinct()
                .sorted(Comparator.comparing(each -> each.id().toString()))
                .toList();
        Map<OldRule, NewRule> converted = new LinkedHashMap<>();
        for (OldRule old : all) {
            try {
                converted.put(old, convert(old));
            } catch (Skipped e) {
                notes.add("skipped " + old.id() + ": " + e.reason());
            }
        }
        converted.forEach((old, rule) -> {
            noteDropped(old);
            link(old, rule);
        });
        implied.forEach(rule -> enableImplied(rule, all));
    }

    private NewRule convert(OldRule old) {
        if (!NAME.matcher(old.id().name()).matches()
                || !Installation.isNamespace(old.id().namespace())) {
            throw new Skipped("its name or its namespace is not one that Kubernetes allows");
        }
        Duration idleAfter = old.idleAfter();
        boolean hidePage = old.hidesPage();
        boolean enabled = old.isEnabled();
        var _ = old.dependencies();
        Workload workload = targets.of(old);
        if (claims.covering(workload) instanceof Rule.Name rule) {
            successors.putIfAbsent(old.id(), rule);
            throw new Skipped("Ebb's rule " + rule + " covers " + workload.title() + " already");
        }
        Targets.requireWorking(workload);
        NewRule rule = claims.add(new NewRule(old.id(), List.of(workload.peer()), idleAfter, hidePage));
        rule.enabled = enabled;
        if (!enabled) {
            notes.add(rule.id + ": stays in DryRun: the old rule is disabled");
        }
        successors.put(old.id(), rule.id);
        return rule;
    }

    /** It must not stop what the old tool was told to leave running. Old rules that were not asked for count too. */
    private void enableImplied(NewRule rule, List<OldRule> given) {
        String namespace = rule.id.namespace();
        Optional<OldRule> disabled = Stream.concat(
                        given.stream(), oldRules(census, namespace).stream().map(each -> OldRule.read(each, namespace)))
                .filter(old -> old.id().namespace().equals(namespace))
                .filter(old -> old.mayBeDisabled() && !successors.containsKey(old.id()))
                .findFirst();
        if (disabled.isPresent()) {
            notes.add("%s: stays in DryRun: it may cover the workload of %s, which is not enabled and was not converted"
                    .formatted(rule.id, disabled.get().id()));
        } else if (claims.made().stream().noneMatch(other -> other.enabled && other.needs.contains(rule))) {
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
            } catch (Skipped e) {
                drop(old, field, e.reason());
            }
        }
    }

    private static void requireRoom(NewRule rule) {
        if (rule.dependsOn.size() == MAX_DEPENDENCIES) {
            throw new Skipped("a rule has at most " + MAX_DEPENDENCIES);
        }
    }

    private void dependOnAll(NewRule rule, String namespace, Consumer<String> dropped) {
        List<Workload> workloads = targets.selectable(namespace);
        List<Rule.Name> others = claims.in(namespace);
        if (others.isEmpty()) {
            depend(rule, imply(rule, new Rule.Name(namespace, namespace), workloads, List.of()));
            return;
        }
        // A selector would claim their workloads a second time.
        List<Workload> rest =
                workloads.stream().filter(each -> claims.covering(each) == null).toList();
        if (!rest.isEmpty()) {
            List<Peer> named = rest.stream().map(Workload::peer).distinct().toList();
            attempt(
                    () -> depend(rule, imply(rule, new Rule.Name(namespace, namespace + "-rest"), rest, named)),
                    dropped);
        }
        others.stream()
                .filter(each -> !each.equals(rule.id))
                .forEach(each -> attempt(() -> depend(rule, each), dropped));
    }

    private static void attempt(Runnable step, Consumer<String> dropped) {
        try {
            step.run();
        } catch (Skipped e) {
            dropped.accept(e.reason());
        }
    }

    /** A rule for workloads that were named only by their namespace. With none {@code named}, for all of it. */
    private Rule.Name imply(NewRule dependant, Rule.Name id, List<Workload> covered, List<Peer> named) {
        if (Names.isSystem(id.namespace(), new Installation(Installation.DEFAULT_NAMESPACE))) {
            throw new Skipped(id.namespace() + " is a part of the cluster itself, which is left running");
        }
        if (covered.isEmpty() || covered.size() > MAX_WORKLOADS) {
            throw new Skipped("%s has %d Deployments and StatefulSets to cover, and a rule takes from 1 to %d"
                    .formatted(id.namespace(), covered.size(), MAX_WORKLOADS));
        }
        implied.add(claims.add(new NewRule(id, named, dependant.idleAfter, false)));
        notes.add(dependant.id + ": its dependency on the namespace " + id.namespace() + " gets the rule " + id);
        covered.forEach(each -> attempt(() -> Targets.requireWorking(each), why -> notes.add(id + ": " + why)));
        return id;
    }

    private Rule.Name dependency(NewRule rule, Tree selector) {
        String namespace = selector.at("namespace").or(rule.id.namespace());
        if (!selector.text("ruleName").isEmpty()) {
            Rule.Name named = new Rule.Name(namespace, selector.text("ruleName"));
            if (!successors.containsKey(named) && claims.existing(named) == null) {
                throw new Skipped("the rule " + named + " was not converted");
            }
            return successors.getOrDefault(named, named);
        }
        Tree wanted = selector.at("workload");
        if (wanted.text("name").isEmpty()) {
            throw new Skipped("its selector has neither ruleName nor workload.name, and is not a namespace alone");
        }
        Workload workload =
                targets.named(wanted.text("type"), wanted.at("namespace").or(namespace), wanted.text("name"));
        if (claims.covering(workload) instanceof Rule.Name covering) {
            return covering;
        }
        // A rule of its own lets several depend on it.
        Targets.requireWorking(workload);
        Rule.Name own = new Rule.Name(workload.namespace(), workload.name());
        implied.add(claims.add(new NewRule(own, List.of(workload.peer()), rule.idleAfter, false)));
        notes.add(rule.id + ": its dependency " + workload.title() + " gets the rule " + own);
        return own;
    }

    private void depend(NewRule rule, Rule.Name name) {
        if (rule.dependsOn.contains(name)) {
            return;
        }
        requireRoom(rule);
        boolean foreign = !name.namespace().equals(rule.id.namespace());
        if (claims.made(name) instanceof NewRule other) {
            if (other.leadsTo(rule)) {
                throw new Skipped(name + " depends on this rule in turn");
            }
            rule.needs.add(other);
            if (foreign) {
                other.allowDependants.add(rule.id.namespace());
            }
        } else if (foreign
                && !(claims.existing(name) instanceof Rule other && other.spec().allows(rule.id.namespace()))) {
            throw new Skipped("Ebb's rule " + name + " lacks " + rule.id.namespace() + " in its allowDependants");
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
                .map(rule -> YAMLMapper.shared().writeValueAsString(rule.manifest(enforce)))
                .collect(Collectors.joining());
    }

    /** Creates the rules, and tells of each. It changes none that exists. Throws a {@link Failure} at the first refusal. */
    public void apply(Api api, boolean enforce, Consumer<String> created) {
        for (NewRule rule : inOrder()) {
            try {
                api.post(Rule.path(rule.id.namespace(), ""), rule.manifest(enforce));
                created.accept(rule.id.toString());
            } catch (IOException e) {
                String cure = e instanceof Refusal refusal && refusal.isNotFound() ? "; is Ebb installed?" : "";
                throw new Failure("can't create the rule " + rule.id + ": " + Kube.cause(e) + cure, e);
            }
        }
    }
}

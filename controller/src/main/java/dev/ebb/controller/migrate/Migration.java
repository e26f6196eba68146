package dev.ebb.controller.migrate;

import dev.ebb.controller.kube.Selector;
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
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The rules that Ebb would have in place of some old ones, and all that is lost on the way. */
public final class Migration {
    private static final Pattern NAME = Pattern.compile("[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?");
    private static final int MAX_DEPENDENCIES = 20;

    private final Census census;
    private final Targets targets;
    private final Map<Rule.Name, NewRule> made = new LinkedHashMap<>();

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
    }

    private NewRule convert(OldRule old) {
        if (!NAME.matcher(old.id().name()).matches()
                || !Installation.isNamespace(old.id().namespace())) {
            throw new Skipped("its name or its namespace is not one that Kubernetes allows");
        }
        Duration idleAfter = old.idleAfter();
        boolean hidePage = old.hidesPage();
        var _ = old.dependencies();
        Workload workload = targets.of(old);
        if (covering(workload) instanceof Rule.Name rule) {
            successors.putIfAbsent(old.id(), rule);
            throw new Skipped("Ebb's rule " + rule + " covers " + workload.title() + " already");
        }
        NewRule rule = make(old.id(), workload, idleAfter, hidePage);
        successors.put(old.id(), rule.id);
        return rule;
    }

    private NewRule make(Rule.Name id, Workload workload, Duration idleAfter, boolean hidePage) {
        Targets.requireWorking(workload);
        if (made.containsKey(id) || existing(id) != null) {
            throw new Skipped("Ebb has a rule " + id + " already, for other workloads");
        }
        NewRule rule = new NewRule(id, workload.peer(), idleAfter, hidePage);
        made.put(id, rule);
        return rule;
    }

    private Stream<Rule> existing(String namespace) {
        return Installation.isNamespace(namespace)
                ? census.list(Rule.API_VERSION, Rule.KIND, namespace).stream().map(Rule::read)
                : Stream.empty();
    }

    private @Nullable Rule existing(Rule.Name id) {
        return existing(id.namespace())
                .filter(rule -> rule.name().equals(id.name()))
                .findFirst()
                .orElse(null);
    }

    private Rule.@Nullable Name covering(Workload workload) {
        Peer bare = workload.peer().toBuilder().clearNamespace().build();
        Stream<Rule.Name> old = existing(workload.namespace())
                .filter(rule -> rule.spec().workloads().contains(bare)
                        || (rule.spec().selector() instanceof Selector selector
                                && selector.matches(workload.object().labels("metadata", "labels"))))
                .map(rule -> new Rule.Name(workload.namespace(), rule.name()));
        Stream<Rule.Name> fresh = made.values().stream()
                .filter(rule -> rule.workload.equals(workload.peer()))
                .map(rule -> rule.id);
        return Stream.concat(old, fresh).findFirst().orElse(null);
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
            try {
                if (rule.dependsOn.size() == MAX_DEPENDENCIES) {
                    throw new Skipped("a rule has at most " + MAX_DEPENDENCIES);
                }
                depend(rule, dependency(rule, dependencies.get(index).at("selector")));
                if (dependencies.get(index).at("wait").exists()) {
                    drop(old, field + ".wait", "Ebb waits until the dependency is ready, and no longer");
                }
            } catch (Skipped e) {
                drop(old, field, e.reason());
            }
        }
    }

    private Rule.Name dependency(NewRule rule, Tree selector) {
        String namespace = selector.at("namespace").or(rule.id.namespace());
        if (!selector.text("ruleName").isEmpty()) {
            Rule.Name named = new Rule.Name(namespace, selector.text("ruleName"));
            if (!successors.containsKey(named) && existing(named) == null) {
                throw new Skipped("the rule " + named + " was not converted");
            }
            return successors.getOrDefault(named, named);
        }
        Tree wanted = selector.at("workload");
        if (wanted.text("name").isEmpty()) {
            throw new Skipped("its selector has neither ruleName nor workload.name");
        }
        Workload workload =
                targets.named(wanted.text("type"), wanted.at("namespace").or(namespace), wanted.text("name"));
        if (covering(workload) instanceof Rule.Name covering) {
            return covering;
        }
        // A rule of its own lets several depend on it.
        NewRule own = make(new Rule.Name(workload.namespace(), workload.name()), workload, rule.idleAfter, false);
        notes.add(rule.id + ": its dependency " + workload.title() + " gets the rule " + own.id);
        return own.id;
    }

    private void depend(NewRule rule, Rule.Name name) {
        boolean foreign = !name.namespace().equals(rule.id.namespace());
        if (made.get(name) instanceof NewRule other) {
            if (other.leadsTo(rule)) {
                throw new Skipped(name + " depends on this rule in turn");
            }
            rule.needs.add(other);
            if (foreign) {
                other.allowDependants.add(rule.id.namespace());
            }
        } else if (foreign
                && !(existing(name) instanceof Rule other && other.spec().allows(rule.id.namespace()))) {
            throw new Skipped("Ebb's rule " + name + " lacks " + rule.id.namespace() + " in its allowDependants");
        }
        rule.dependsOn.add(name);
    }

    /** A line for each rule that is skipped, and each field that is dropped. They hold text from the rules. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    public int size() {
        return made.size();
    }

    private Set<NewRule> inOrder() {
        Set<NewRule> order = new LinkedHashSet<>();
        made.values().forEach(rule -> rule.addWithNeeds(order));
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

package dev.ebb.cli.admin;

import com.google.common.base.Strings;
import dev.ebb.api.ObjectNames;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleName;
import dev.ebb.cli.options.NamespaceOptions;
import dev.ebb.cli.options.SelectorOption;
import dev.ebb.cli.options.Target;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.operator.admin.RuleAdmin;
import dev.ebb.operator.sleep.decide.Dependencies;
import dev.ebb.wire.Failure;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Which rules a command steers: one by its name, or those of a namespace, of a label selector or of a policy. */
final class RuleChoice {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Parameters(
            arity = "0..1",
            paramLabel = "RULE",
            description =
                    "An AutoStoppingRule as NAME, NAMESPACE/NAME or rule/NAME; a workload's, as deploy/NAME; or a namespace."
                            + " Default: all rules of the context's namespace, or of all with --selector or --policy.")
    private @Nullable String argument;

    @Mixin
    private NamespaceOptions namespaces;

    @Mixin
    private SelectorOption selector;

    @Option(names = "--policy", paramLabel = "NAME", description = "The rules that this AutoStoppingPolicy has made.")
    private @Nullable String policy;

    /** Throws if the call is wrong, which takes no cluster. */
    void check() {
        if (argument != null) {
            if (isTyped("--selector") || isTyped("--policy") || isTyped("--all-namespaces")) {
                throw wrongCall("name a rule, or pass --selector, --policy or -A, but not both");
            }
            var _ = target(argument, "default", _ -> false);
        } else if (!namespaces.namespace().isEmpty() && !Installation.isNamespace(namespaces.namespace())) {
            throw wrongCall("'" + namespaces.namespace() + "' is not the name of a namespace");
        } else if (policy != null && !ObjectNames.isName(policy)) {
            throw wrongCall("'" + policy + "' is not the name of a policy");
        }
    }

    /** In rounds, of which none has a rule that one of a later round depends on. */
    List<List<RuleName>> find(RuleAdmin admin, String contextNamespace, Predicate<String> isNamespace) {
        if (argument == null) {
            LabelSelector labels = selector.text().isEmpty() ? null : LabelSelector.parse(selector.text());
            boolean wide = namespaces.isAll() || ((labels != null || policy != null) && !namespaces.isTyped());
            String where = wide
                    ? ""
                    : Target.ANY
                            .orIn(namespaces.namespace())
                            .orIn(contextNamespace)
                            .namespace();
            return matching(admin, new RuleAdmin.Query(where, labels, Strings.nullToEmpty(policy)));
        }
        Target target = target(argument, contextNamespace, isNamespace);
        if (target.name().isEmpty()) {
            return matching(admin, new RuleAdmin.Query(target.namespace(), null, ""));
        }
        if (target.kind().equals(Kind.POLICY.title)) {
            return matching(
                    admin, new RuleAdmin.Query(namespaces.isTyped() ? target.namespace() : "", null, target.name()));
        }
        if (!target.kind().isEmpty() && !target.isRule() && !target.isApplication()) {
            return List.of(List.of(covering(admin, target)));
        }
        RuleName name = new RuleName(target.namespace(), target.name());
        List<Rule> ofNamespace = namespaces.isTyped() || !Installation.isNamespace(argument) || admin.exists(name)
                ? List.of()
                : readable(admin, argument);
        return ofNamespace.isEmpty() ? List.of(List.of(name)) : dependantsFirst(ofNamespace);
    }

    private static List<List<RuleName>> matching(RuleAdmin admin, RuleAdmin.Query query) {
        List<Rule> found = admin.find(query);
        if (found.isEmpty()) {
            boolean whole =
                    !query.namespace().isEmpty() && query.equals(new RuleAdmin.Query(query.namespace(), null, ""));
            throw new Failure((whole ? "the namespace " + query.namespace() + " has no rule" : "no rule matches")
                    + "; ebb rules lists the rules");
        }
        return dependantsFirst(found);
    }

    private static RuleName covering(RuleAdmin admin, Target workload) {
        return admin.find(new RuleAdmin.Query(workload.namespace(), null, "")).stream()
                .filter(rule -> rule.workloads().stream()
                        .anyMatch(each -> each.getKind().equalsIgnoreCase(workload.kind())
                                && each.getName().equals(workload.name())))
                .map(Rule::id)
                .findFirst()
                .orElseThrow(() -> new Failure("no rule covers the %s %s/%s; ebb rules lists the rules"
                        .formatted(workload.kind(), workload.namespace(), workload.name())));
    }

    private static List<Rule> readable(RuleAdmin admin, String namespace) {
        try {
            return admin.find(new RuleAdmin.Query(namespace, null, ""));
        } catch (Failure _) {
            return List.of();
        }
    }

    private static List<List<RuleName>> dependantsFirst(List<Rule> rules) {
        Set<RuleName> needed = rules.stream()
                .flatMap(each -> Dependencies.targets(each).stream())
                .collect(Collectors.toSet());
        List<Rule> later =
                rules.stream().filter(each -> needed.contains(each.id())).toList();
        if (later.isEmpty() || later.size() == rules.size()) {
            return List.of(rules.stream().map(Rule::id).toList());
        }
        return Stream.concat(
                        Stream.of(rules.stream()
                                .map(Rule::id)
                                .filter(each -> !needed.contains(each))
                                .toList()),
                        dependantsFirst(later).stream())
                .toList();
    }

    private Target target(String text, String contextNamespace, Predicate<String> isNamespace) {
        try {
            Target target = Target.parse(text, namespaces, isNamespace).orIn(contextNamespace);
            var _ = RuleName.checked(target.namespace(), target.name().isEmpty() ? "any" : target.name());
            return target;
        } catch (IllegalArgumentException e) {
            throw wrongCall(String.valueOf(e.getMessage()));
        }
    }

    /** On the command line, and not only in a variable. */
    boolean isTyped(String option) {
        return command.commandLine().getParseResult().hasMatchedOption(option);
    }

    ParameterException wrongCall(String message) {
        return new ParameterException(command.commandLine(), message);
    }
}

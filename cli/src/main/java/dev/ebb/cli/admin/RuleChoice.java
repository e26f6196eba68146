package dev.ebb.cli.admin;

import dev.ebb.api.ObjectNames;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleName;
import dev.ebb.cli.options.Converters;
import dev.ebb.kube.Installation;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.operator.admin.RuleAdmin;
import dev.ebb.operator.sleep.decide.Dependencies;
import dev.ebb.wire.Failure;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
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
                    "An AutoStoppingRule, as NAME or NAMESPACE/NAME, or else a namespace. Default: all rules of the namespace.")
    private @Nullable String rule;

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAMESPACE",
            description = "Default: that of the kubeconfig's context, or all with --selector or --policy.")
    private @Nullable String namespace;

    @Option(
            names = {"-l", "--selector"},
            paramLabel = "LABELS",
            converter = Selector.class,
            description = "The rules that have these labels, or whose namespaces do.")
    private @Nullable LabelSelector selector;

    @Option(names = "--policy", paramLabel = "NAME", description = "The rules that this AutoStoppingPolicy has made.")
    private @Nullable String policy;

    /** Throws if the call is wrong, which takes no cluster. */
    void check() {
        if (rule != null) {
            if (isTyped("--selector") || isTyped("--policy")) {
                throw wrongCall("name a rule, or pass --selector or --policy, but not both");
            }
            var _ = named(rule, "default");
        } else if (namespace != null && !Installation.isNamespace(namespace)) {
            throw wrongCall("'" + namespace + "' is not the name of a namespace");
        } else if (policy != null && !ObjectNames.isName(policy)) {
            throw wrongCall("'" + policy + "' is not the name of a policy");
        }
    }

    /** In rounds, of which none has a rule that one of a later round depends on. */
    List<List<RuleName>> find(RuleAdmin admin, String contextNamespace) {
        if (rule != null) {
            RuleName name = named(rule, contextNamespace);
            List<Rule> ofNamespace = isTyped("--namespace") || !Installation.isNamespace(rule) || admin.exists(name)
                    ? List.of()
                    : readable(admin, rule);
            return ofNamespace.isEmpty() ? List.of(List.of(name)) : dependantsFirst(ofNamespace);
        }
        boolean wide = selector != null || policy != null;
        String where = wide && !isTyped("--namespace") ? "" : Objects.requireNonNullElse(namespace, contextNamespace);
        List<Rule> found = admin.find(new RuleAdmin.Query(where, selector, Objects.requireNonNullElse(policy, "")));
        if (found.isEmpty()) {
            throw new Failure((wide ? "no rule matches" : "the namespace " + where + " has no rule")
                    + "; ebb rules lists the rules");
        }
        return dependantsFirst(found);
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

    private RuleName named(String text, String contextNamespace) {
        RuleName name;
        try {
            name = RuleName.parse(text, Objects.requireNonNullElse(namespace, contextNamespace));
        } catch (IllegalArgumentException e) {
            throw wrongCall(String.valueOf(e.getMessage()));
        }
        if (isTyped("--namespace") && !name.namespace().equals(namespace)) {
            throw wrongCall(name + " is not in the namespace " + namespace + ": name only one");
        }
        return name;
    }

    /** On the command line, and not only in a variable. */
    boolean isTyped(String option) {
        return command.commandLine().getParseResult().hasMatchedOption(option);
    }

    ParameterException wrongCall(String message) {
        return new ParameterException(command.commandLine(), message);
    }

    static final class Selector implements ITypeConverter<LabelSelector> {
        @Override
        public LabelSelector convert(String text) throws Exception {
            return Converters.of(LabelSelector::parse).convert(text);
        }
    }
}

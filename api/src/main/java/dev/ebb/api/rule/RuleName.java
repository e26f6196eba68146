package dev.ebb.api.rule;

import dev.ebb.api.ObjectNames;
import dev.ebb.kube.Installation;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;

/** A rule's namespace and name. In a spec, an empty namespace is the rule's own. */
public record RuleName(
        @Size(max = 63) @Pattern(ObjectNames.NAME) String namespace,

        @Required @Size(max = ObjectNames.MAX_NAME) @Pattern(ObjectNames.NAME)
        String name) {
    /** Throws an {@link IllegalArgumentException} unless Kubernetes could accept both. */
    public static RuleName checked(String namespace, String name) {
        if (!Installation.isNamespace(namespace)) {
            throw new IllegalArgumentException("'" + namespace + "' is not the name of a namespace");
        }
        if (!ObjectNames.isName(name)) {
            throw new IllegalArgumentException("'" + name + "' is not the name of a rule");
        }
        return new RuleName(namespace, name);
    }

    /** From {@code NAMESPACE/NAME}, or from a name in {@code namespace}. */
    public static RuleName parse(String text, String namespace) {
        int slash = text.indexOf('/');
        return checked(slash < 0 ? namespace : text.substring(0, slash), text.substring(slash + 1));
    }

    public String path() {
        return Rule.path(namespace, name);
    }

    @Override
    public String toString() {
        return namespace + "/" + name;
    }
}

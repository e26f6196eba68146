package dev.ebb.controller.steering;

import dev.ebb.controller.rules.Rule;
import dev.ebb.inventory.kube.Installation;
import java.util.regex.Pattern;

/** Names that Kubernetes could accept, and that so are safe in a path. Others throw an {@link IllegalArgumentException}. */
public record RuleName(String namespace, String name) {
    private static final Pattern NAME = Pattern.compile("[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?");

    public RuleName {
        if (!Installation.isNamespace(namespace)) {
            throw new IllegalArgumentException("'" + namespace + "' is not the name of a namespace");
        }
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("'" + name + "' is not the name of a rule");
        }
    }

    /** From {@code NAMESPACE/NAME}, or from a name in {@code namespace}. */
    public static RuleName parse(String text, String namespace) {
        int slash = text.indexOf('/');
        return new RuleName(slash < 0 ? namespace : text.substring(0, slash), text.substring(slash + 1));
    }

    String path() {
        return Rule.path(namespace, name);
    }

    @Override
    public String toString() {
        return namespace + "/" + name;
    }
}

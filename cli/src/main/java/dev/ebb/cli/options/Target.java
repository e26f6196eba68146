package dev.ebb.cli.options;

import static java.util.Map.entry;

import com.google.common.base.Splitter;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What an argument names. Each part that it leaves open is empty. */
public record Target(String namespace, String kind, String name) {
    public static final Target ANY = new Target("", "", "");
    public static final String APPLICATION = "Application";

    /** kubectl's short names, and Ebb's. */
    private static final Map<String, String> SHORT_NAMES = Map.ofEntries(
            entry("deploy", Kind.DEPLOYMENT.title),
            entry("sts", Kind.STATEFUL_SET.title),
            entry("ds", Kind.DAEMON_SET.title),
            entry("rs", Kind.REPLICA_SET.title),
            entry("cj", Kind.CRON_JOB.title),
            entry("po", Kind.POD.title),
            entry("svc", Kind.SERVICE.title),
            entry("no", Kind.NODE.title),
            entry("ns", Kind.NAMESPACE.title),
            entry("ing", Kind.INGRESS.title),
            entry("rc", "ReplicationController"),
            entry("rule", Kind.RULE.title),
            entry("rules", Kind.RULE.title),
            entry("policy", Kind.POLICY.title),
            entry("app", APPLICATION),
            entry("apps", APPLICATION),
            entry("application", APPLICATION),
            entry("applications", APPLICATION));

    /** Of a name such as {@code deploy}, {@code Deployments} or {@code deployment.apps}. */
    private static Optional<String> knownKind(String word) {
        String name = word.replaceFirst("\\..*", "").toLowerCase(Locale.ROOT);
        return Stream.of(Kind.values())
                .filter(kind -> kind.title.equalsIgnoreCase(name) || kind.plural.equals(name))
                .map(kind -> kind.title)
                .findFirst()
                .or(() -> Optional.ofNullable(SHORT_NAMES.get(name)));
    }

    /**
     * Reads NAME, NAMESPACE/NAME, KIND/NAME or NAMESPACE/KIND/NAME. A word that may be either is a namespace if there is
     * one of that name. Throws an {@link IllegalArgumentException} for anything else.
     */
    public static Target parse(String text, NamespaceOptions options, Predicate<String> isNamespace) {
        if (!text.matches("[^/]+((/\\p{Alpha}[^/]*)?/[^/]+)?")) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not NAME, KIND/NAME or NAMESPACE/NAME, such as shop/web");
        }
        List<String> parts = Splitter.on('/').splitToList(text);
        String first = parts.getFirst();
        boolean startsWithKind = parts.size() == 2
                && (first.contains(".") || knownKind(first).isPresent())
                && !(options.isTyped()
                        ? first.equals(options.namespace())
                        : Installation.isNamespace(first) && isNamespace.test(first));
        String kind = parts.size() == 3 ? parts.get(1) : startsWithKind ? first : "";
        kind = knownKind(kind).orElse(kind.replaceFirst("\\..*", ""));
        Target target = kind.equals(Kind.NAMESPACE.title)
                ? new Target(parts.getLast(), "", "")
                : new Target(parts.size() == 1 || startsWithKind ? options.namespace() : first, kind, parts.getLast());
        if (options.isTyped() && !target.namespace.equals(options.namespace())) {
            throw new IllegalArgumentException(
                    text + " is not in the namespace " + options.namespace() + ": name only one");
        }
        return target;
    }

    public Target orIn(String other) {
        return namespace.isEmpty() ? new Target(other, kind, name) : this;
    }

    public boolean isRule() {
        return kind.equals(Kind.RULE.title);
    }

    public boolean isApplication() {
        return kind.equals(APPLICATION);
    }
}

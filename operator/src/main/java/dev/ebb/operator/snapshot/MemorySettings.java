package dev.ebb.operator.snapshot;

import com.google.common.collect.Streams;
import dev.ebb.kube.json.Tree;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds signs that a program takes memory by its limit or up to a setting of its own, so that its use so far says too little. */
public final class MemorySettings {
    private static final Pattern SIGN = Pattern.compile(
            "\\b(GOMEMLIMIT|AUTOMEMLIMIT|\\w*RAM(Percentage|Fraction)|\\w*JAVA_\\w*OPT(S|IONS)|DOTNET_GCHeap\\w+)\\b"
                    + "|-Xmx|--max[-_]old[-_]space[-_]size|(?<![^\\s/])java(?!\\S)");

    private MemorySettings() {}

    /** The first sign in a container's own spec, or null. */
    static @Nullable String find(Tree pod, Tree container) {
        return Stream.concat(
                        references(pod, container),
                        texts(container)
                                .flatMap(text -> SIGN.matcher(text).results().map(MatchResult::group)))
                .findFirst()
                .orElse(null);
    }

    private static Stream<String> texts(Tree container) {
        return Streams.concat(
                container.texts("command").stream(),
                container.texts("args").stream(),
                container.each("env").map(each -> each.text("name") + " " + each.text("value")));
    }

    private static Stream<String> references(Tree pod, Tree container) {
        String name = container.text("name");
        Stream<Tree> files = pod.each("volumes")
                .flatMap(volume -> Stream.concat(Stream.of(volume), volume.each("projected", "sources")))
                .flatMap(source -> source.each("downwardAPI", "items"));
        return Stream.concat(container.each("env").map(each -> each.at("valueFrom")), files)
                .map(each -> each.at("resourceFieldRef"))
                .filter(each -> each.text("resource").equals("limits.memory")
                        && each.at("containerName").or(name).equals(name))
                .map(_ -> "a resourceFieldRef");
    }
}

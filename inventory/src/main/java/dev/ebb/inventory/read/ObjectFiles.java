package dev.ebb.inventory.read;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.ebb.kube.Kind;
import dev.ebb.kube.ObjectReference;
import dev.ebb.kube.json.ManifestFile;
import dev.ebb.kube.json.Tree;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Files of Kubernetes objects, which each command checks alike.
 *
 * @param title what a message calls one of them
 * @param cure follows a message that one is not what it should be
 * @param warnings is told of each kind that is passed over though it was probably meant to count
 */
public record ObjectFiles(List<Path> files, String title, String cure, Consumer<String> warnings) {
    /** A file does not say when it was saved, so no time in it is too late. */
    private static final Instant SAVED = Instant.parse("9999-01-01T00:00:00Z");

    /**
     * Throws a {@code Failure} that names the file and what is wrong with it. The sink may refuse an object with an
     * {@link IllegalArgumentException}.
     */
    public void read(BiConsumer<Tree, InventoryEntry> sink) {
        for (Path file : files) {
            Set<List<String>> types = new HashSet<>();
            new ManifestFile(file, title, cure).read(object -> {
                ObjectReference self = ObjectReference.to(object);
                requireKindAndName(self);
                if (types.add(List.of(self.group(), self.kind()))) {
                    meant(self)
                            .ifPresent(kind ->
                                    warnings.accept("%s %s has the kind '%s', which is passed over; was %s of %s meant?"
                                            .formatted(title, file, self.kind(), kind.title, kind.apiVersion())));
                }
                try {
                    sink.accept(object, InventoryEntry.read(object, SAVED));
                } catch (IllegalArgumentException e) {
                    throw new IllegalArgumentException(
                            "a bad " + self.kind() + " '" + self.name() + "': " + e.getMessage(), e);
                }
            });
        }
    }

    /** Refuses an object that would be overlooked or misnamed, with a message that completes "the file has". */
    private static void requireKindAndName(ObjectReference object) {
        String kind = object.kind();
        if (kind.isEmpty()) {
            throw new IllegalArgumentException(
                    "an object with no kind, named '" + object.name() + "'; is it cut short?");
        }
        for (Kind known : Kind.values()) {
            if (!kind.equals(known.title) && kind.equalsIgnoreCase(known.title)) {
                throw new IllegalArgumentException("the kind '" + kind + "'; write it as " + known.title);
            }
        }
        if (object.name().isEmpty() && Kind.of(object) != null) {
            throw new IllegalArgumentException("a " + kind + " with no metadata.name");
        }
    }

    /** A known kind's name in a group with a dot is a custom resource, such as Knative's Service. */
    private static Optional<Kind> meant(ObjectReference object) {
        if (Kind.named(object.kind()) instanceof Kind namesake) {
            return Optional.of(namesake)
                    .filter(kind -> !Kind.CONSTRAINTS.contains(kind)
                            && Kind.of(object) == null
                            && !object.group().contains("."));
        }
        return Arrays.stream(Kind.values())
                .filter(known -> resembles(object.kind(), known.title))
                .findFirst();
    }

    /** They start alike, and differ in the order of their letters, or by at most two. */
    private static boolean resembles(String written, String known) {
        Multiset<Character> shared = Multisets.intersection(letters(written), letters(known));
        return written.regionMatches(true, 0, known, 0, 1)
                && written.length() + known.length() - 2 * shared.size() <= 2;
    }

    private static Multiset<Character> letters(String word) {
        return ImmutableMultiset.copyOf(Lists.charactersOf(word.toLowerCase(Locale.ROOT)));
    }
}

package dev.ebb.controller.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The damaged predecessors of a store, which lie beside it. Only the latest few are kept, lest they fill the disk. */
record DamagedFiles(Path store) {
    static final int KEPT = 3;

    private static final List<String> SUFFIXES = List.of("-wal", "");
    private static final Pattern NAME = Pattern.compile(Pattern.quote(Store.FILE) + "\\.damaged-\\d+");

    /** Returns the file's new name. */
    String setAside(Instant now) throws IOException {
        List<String> earlier = names();
        for (String name : earlier.subList(0, Math.max(0, earlier.size() - KEPT + 1))) {
            for (String suffix : SUFFIXES) {
                Files.deleteIfExists(store.resolveSibling(name + suffix));
            }
        }
        long number = now.toEpochMilli();
        while (earlier.contains(Store.FILE + ".damaged-" + number)) {
            number++;
        }
        String aside = Store.FILE + ".damaged-" + number;
        for (String suffix : SUFFIXES) {
            if (Files.exists(store.resolveSibling(Store.FILE + suffix))) {
                Files.move(store.resolveSibling(Store.FILE + suffix), store.resolveSibling(aside + suffix));
            }
        }
        return aside;
    }

    /** The oldest first. */
    List<String> names() throws IOException {
        try (Stream<Path> files = Files.list(store.getParent())) {
            return files.map(file -> String.valueOf(file.getFileName()))
                    .filter(NAME.asMatchPredicate())
                    .sorted()
                    .toList();
        }
    }
}

package dev.ebb.controller.store;

import dev.ebb.wire.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.sqlite.SQLiteJDBCLoader;

/** Loads SQLite's native library. Left to itself, the driver unpacks a copy that outlives any process that is killed. */
final class SqliteLibrary {
    private static final String DIRECTORY_SETTING = "org.sqlite.tmpdir";

    private static boolean loaded;

    private SqliteLibrary() {}

    static synchronized void load() {
        if (loaded) {
            return;
        }
        Path parent = Path.of(System.getProperty(DIRECTORY_SETTING, System.getProperty("java.io.tmpdir")));
        try {
            Path directory = Files.createTempDirectory(parent, "ebb-sqlite");
            System.setProperty(DIRECTORY_SETTING, directory.toString());
            try {
                loaded = SQLiteJDBCLoader.initialize();
            } finally {
                System.setProperty(DIRECTORY_SETTING, parent.toString());
                delete(directory);
            }
        } catch (Exception e) {
            throw new Failure(
                    "SQLite can't be unpacked and loaded in " + parent
                            + ": make it writable and not noexec, or set -Djava.io.tmpdir",
                    e);
        }
    }

    // A loaded library needs its file no longer.
    private static void delete(Path directory) throws IOException {
        try (var files = Files.newDirectoryStream(directory)) {
            for (Path file : files) {
                Files.delete(file);
            }
        }
        Files.delete(directory);
    }
}

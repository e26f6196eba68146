package dev.ebb.page;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The page's files, read from the jar when they are first asked for. */
final class Assets {
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
    record Asset(String type, byte[] bytes) {}

    private static final Map<String, String> TYPES = Map.of(
            "/index.html", "text/html",
            "/page.js", "text/javascript",
            "/page.css", "text/css",
            "/icon.svg", "image/svg+xml",
            "/licences.txt", "text/plain");

    private final Map<String, Asset> read = new ConcurrentHashMap<>();

    static boolean areBundled() {
        return Assets.class.getResource("files/index.html") != null;
    }

    Optional<Asset> at(String path) {
        String file = path.equals("/") ? "/index.html" : path;
        return Optional.ofNullable(TYPES.get(file))
                .map(type -> read.computeIfAbsent(file, _ -> new Asset(type, read(file))));
    }

    private static byte[] read(String file) {
        try (InputStream in = Assets.class.getResourceAsStream("files" + file)) {
            if (in == null) {
                throw new IOException("the jar lacks " + file);
            }
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package dev.ebb.agent.capture.file;

import dev.ebb.wire.Failure;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;

/**
 * Where a capture's bytes come from.
 *
 * @param size known for a regular file, which can also be opened more than once
 */
public record CaptureSource(String name, OptionalLong size, Opener opener) {
    public interface Opener {
        InputStream open() throws IOException;
    }

    /** A file or a named pipe. */
    public static CaptureSource of(Path path) {
        if (Files.isDirectory(path)) {
            throw new Failure(path + " is a directory; name the captures in it, as in " + path.resolve("*.pcap"));
        }
        if (!Files.exists(path)) {
            throw new Failure(path + ": no such file");
        }
        OptionalLong size =
                Files.isRegularFile(path) ? OptionalLong.of(path.toFile().length()) : OptionalLong.empty();
        return new CaptureSource(path.toString(), size, () -> new FileInputStream(path.toFile()));
    }

    public static CaptureSource of(String name, InputStream stream) {
        return new CaptureSource(name, OptionalLong.empty(), () -> stream);
    }
}

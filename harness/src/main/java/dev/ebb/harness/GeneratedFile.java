package dev.ebb.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file in the repository that is made from the code. {@code scripts/generate} writes all of them. */
public final class GeneratedFile {
    private GeneratedFile() {}

    /** From the repository's root. */
    public static Path path(String name) {
        return Path.of(System.getProperty("ebb.root"), name);
    }

    /** Fails unless the file has this text. With the property {@code ebb.generate}, it is written first. */
    public static void assertCurrent(String name, String text) throws IOException {
        if (Boolean.getBoolean("ebb.generate")) {
            Files.writeString(path(name), text);
        }
        assertEquals(text, Files.readString(path(name)), name + " differs from the code: run scripts/generate");
    }
}

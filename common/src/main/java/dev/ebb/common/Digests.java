package dev.ebb.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;

/** Short digests, by which an annotation or a status tells whether something has changed. */
public final class Digests {
    private Digests() {}

    public static String of(String text) {
        return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, 10);
    }
}

package dev.ebb.waker.plan;

import org.jspecify.annotations.Nullable;

/** Keeps text from elsewhere as text. */
public final class Escaping {
    private static final int MAX_CHARACTERS = 300;

    private Escaping() {}

    /** One short line, with no control characters. */
    public static String line(@Nullable String text) {
        StringBuilder line = new StringBuilder();
        String all = String.valueOf(text);
        for (int at = 0; at < all.length(); at = all.offsetByCodePoints(at, 1)) {
            if (line.length() >= MAX_CHARACTERS) {
                return line.append('…').toString();
            }
            int character = all.codePointAt(at);
            line.appendCodePoint(Character.isISOControl(character) ? ' ' : character);
        }
        return line.toString();
    }

    public static String html(String text) {
        return line(text)
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;")
                .replace("'", "&#39;");
    }
}

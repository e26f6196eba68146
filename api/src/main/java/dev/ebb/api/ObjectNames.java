package dev.ebb.api;

import java.util.regex.Pattern;

/** What Kubernetes takes as names, as patterns for the schemas. */
public final class ObjectNames {
    public static final String NAME = "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$";
    public static final int MAX_NAME = 253;
    public static final String KIND = "^[A-Z][A-Za-z0-9]*$";
    public static final int MAX_KIND = 63;

    /** A namespace, or the start of one followed by {@code *}. */
    public static final String NAMESPACES = "^[a-z0-9-]*\\*?$";

    private static final Pattern NAME_PATTERN = Pattern.compile(NAME);
    private static final Pattern KIND_PATTERN = Pattern.compile(KIND);

    private ObjectNames() {}

    public static boolean isName(String text) {
        return text.length() <= MAX_NAME && NAME_PATTERN.matcher(text).matches();
    }

    public static boolean isKind(String text) {
        return text.length() <= MAX_KIND && KIND_PATTERN.matcher(text).matches();
    }
}

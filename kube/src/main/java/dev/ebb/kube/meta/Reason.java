package dev.ebb.kube.meta;

import com.google.errorprone.annotations.FormatMethod;
import com.google.errorprone.annotations.FormatString;
import java.util.Locale;

/** Why something is so: one word for programs, and a sentence for people. */
public record Reason(String word, String message) {
    /** Kubernetes allows a condition no more. */
    private static final int MAX_MESSAGE = 32_768;

    public Reason {
        message = message.length() > MAX_MESSAGE ? message.substring(0, MAX_MESSAGE) : message;
    }

    @FormatMethod
    public static Reason of(String word, @FormatString String format, Object... arguments) {
        return new Reason(word, String.format(Locale.ROOT, format, arguments));
    }
}

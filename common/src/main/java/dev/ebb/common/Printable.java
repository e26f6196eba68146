package dev.ebb.common;

/** Keeps text from the cluster as text on a terminal. */
public final class Printable {
    private Printable() {}

    /** Names come from clusters and files, and must not steer a terminal. */
    public static String printable(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cf}]", "?");
    }
}

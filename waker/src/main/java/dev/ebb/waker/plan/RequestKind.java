package dev.ebb.waker.plan;

/** What a caller wants, judged by its first bytes. */
public enum RequestKind {
    /** More bytes will tell. */
    UNKNOWN,
    HEALTH_CHECK,
    /** A browser's, which can be shown the page and will ask again. */
    NAVIGATION,
    /** Any other HTTP/1 GET or HEAD. */
    READ,
    OTHER
}

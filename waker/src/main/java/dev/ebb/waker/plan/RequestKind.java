package dev.ebb.waker.plan;

/** What a caller wants, judged by its first bytes. */
public enum RequestKind {
    /** More bytes will tell. */
    UNKNOWN,
    HEALTH_CHECK,
    /** A browser's, which can be shown the page and will ask again. */
    NAVIGATION,
    /** For a WebSocket, where those wake nothing. */
    REFUSED_WEB_SOCKET,
    /** Any other HTTP/1 GET or HEAD. */
    READ,
    OTHER
}

package dev.ebb.waker;

/** Who calls, judged by the address. */
enum Caller {
    MEMBER,
    IGNORED,
    /** Ignored when it scrapes, and an outsider when it pushes. */
    COLLECTOR,
    OUTSIDER
}

package dev.ebb.waker.plan;

/** Who calls, judged by the address. */
public enum CallerKind {
    MEMBER,
    IGNORED,
    /** Ignored when it scrapes, and an outsider when it pushes. */
    COLLECTOR,
    OUTSIDER
}

package dev.ebb.waker;

/** Who calls, judged by the address. */
enum Caller {
    MEMBER,
    IGNORED,
    OUTSIDER
}

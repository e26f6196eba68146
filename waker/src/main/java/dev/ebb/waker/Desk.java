package dev.ebb.waker;

/**
 * What the ports and their callers share.
 *
 * @param changed has a report sent at once
 */
record Desk(Loop loop, Load load, Demands demands, Activities activities, Turnstile turnstile, Runnable changed) {}

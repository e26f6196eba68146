package dev.ebb.controller.clockwork;

/** How much of one {@link Measure} a report had, and the time of its last packet. */
record Pulse(long time, long amount) {}

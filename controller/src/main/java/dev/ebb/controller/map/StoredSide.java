package dev.ebb.controller.map;

import dev.ebb.common.Counts;
import dev.ebb.common.Span;

/** One side of an edge as the store has it. */
public record StoredSide(long id, EdgeSide side, Counts counts, Span seen) {}

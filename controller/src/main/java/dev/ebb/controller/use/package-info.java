/**
 * What counts as use of an application. {@code UseDefinition} is the one answer, for the rules' timers, stops,
 * schedules and auto-delete, and for the history and the recommendations that predict them.
 */
@NullMarked
package dev.ebb.controller.use;

import org.jspecify.annotations.NullMarked;

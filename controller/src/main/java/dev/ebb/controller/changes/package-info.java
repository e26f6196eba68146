/** Tracks what has changed since the store last wrote. */
@NullMarked
package dev.ebb.controller.changes;

import org.jspecify.annotations.NullMarked;

/** Learns which of the traffic on an edge keeps to a rhythm, from its sizes and times alone. Times are milliseconds. */
@NullMarked
package dev.ebb.controller.clockwork;

import org.jspecify.annotations.NullMarked;

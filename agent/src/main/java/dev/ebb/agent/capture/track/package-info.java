/** Assigns packets to conversations, and sums those by flow. */
@NullMarked
package dev.ebb.agent.capture.track;

import org.jspecify.annotations.NullMarked;

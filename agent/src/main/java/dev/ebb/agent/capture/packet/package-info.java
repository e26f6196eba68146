/** Finds the innermost TCP or UDP packet in a frame. */
@NullMarked
package dev.ebb.agent.capture.packet;

import org.jspecify.annotations.NullMarked;

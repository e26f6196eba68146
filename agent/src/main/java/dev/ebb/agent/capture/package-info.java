/**
 * Reads packet captures into the sightings that the kernel would have made of the same traffic.
 *
 * <p>{@code Timeline} merges the frames of all files, {@code Decoder} finds the innermost TCP or UDP packet in each,
 * {@code Tracker} assigns it to a conversation, and {@code Reporter} turns what conversations counted into sightings.
 */
@NullMarked
package dev.ebb.agent.capture;

import org.jspecify.annotations.NullMarked;

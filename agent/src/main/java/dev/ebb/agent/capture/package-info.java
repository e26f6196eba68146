/** Replays packet captures as the sightings that the kernel would have made. Frames pass from {@code file} through {@code packet} to {@code track}. */
@NullMarked
package dev.ebb.agent.capture;

import org.jspecify.annotations.NullMarked;

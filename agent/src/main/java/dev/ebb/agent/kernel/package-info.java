/** Feeds an agent from the probe. */
@NullMarked
package dev.ebb.agent.kernel;

import org.jspecify.annotations.NullMarked;

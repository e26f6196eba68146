/** The agent's main loop. */
@NullMarked
package dev.ebb.agent.daemon;

import org.jspecify.annotations.NullMarked;

/** Gives a flow's ends the names of pods. */
@NullMarked
package dev.ebb.agent.resolve;

import org.jspecify.annotations.NullMarked;

/** Streams an agent's reports to the controllers. */
@NullMarked
package dev.ebb.agent.uplink;

import org.jspecify.annotations.NullMarked;

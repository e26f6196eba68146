/** The names that clients have looked up, from the DNS answers that they got. */
@NullMarked
package dev.ebb.agent.dns;

import org.jspecify.annotations.NullMarked;

/** The commands that run an agent, a controller or a waker. */
@NullMarked
package dev.ebb.cli.daemons;

import org.jspecify.annotations.NullMarked;

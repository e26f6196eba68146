/** What the kernel or a capture reports, before anything has a name. */
@NullMarked
package dev.ebb.agent.flow;

import org.jspecify.annotations.NullMarked;

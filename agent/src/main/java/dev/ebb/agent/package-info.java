/** Takes what the kernel or a capture saw, names it, keeps its totals, and makes reports of them. */
@NullMarked
package dev.ebb.agent;

import org.jspecify.annotations.NullMarked;

/** Turns what the kernel or a capture saw into named edges, and streams them. */
@NullMarked
package dev.ebb.agent;

import org.jspecify.annotations.NullMarked;

/** Amounts of CPU and memory, and the bounds that a namespace sets on them. */
@NullMarked
package dev.ebb.kube.resources;

import org.jspecify.annotations.NullMarked;

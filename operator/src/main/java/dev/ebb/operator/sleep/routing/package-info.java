/** Runs a namespace's waker, and leads Services and Ingresses to it and back. */
@NullMarked
package dev.ebb.operator.sleep.routing;

import org.jspecify.annotations.NullMarked;

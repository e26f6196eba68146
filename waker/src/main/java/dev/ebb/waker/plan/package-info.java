/** The controller's plan as the waker holds it, and what it means for a caller. */
@NullMarked
package dev.ebb.waker.plan;

import org.jspecify.annotations.NullMarked;

/** The controller's connection to the waker: plans come in, and reports go out. */
@NullMarked
package dev.ebb.waker.link;

import org.jspecify.annotations.NullMarked;

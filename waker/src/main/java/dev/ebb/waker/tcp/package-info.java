/** Holds, answers or passes on TCP connections. */
@NullMarked
package dev.ebb.waker.tcp;

import org.jspecify.annotations.NullMarked;

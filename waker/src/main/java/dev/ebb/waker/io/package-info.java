/** The selector loop, and how sockets are set up. */
@NullMarked
package dev.ebb.waker.io;

import org.jspecify.annotations.NullMarked;

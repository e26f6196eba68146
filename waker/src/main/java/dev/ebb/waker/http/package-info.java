/** Reads the start of a request, and writes the waker's own responses. */
@NullMarked
package dev.ebb.waker.http;

import org.jspecify.annotations.NullMarked;

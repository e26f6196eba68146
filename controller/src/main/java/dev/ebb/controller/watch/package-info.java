/** What each consumer of the stream of changes has yet to read. */
@NullMarked
package dev.ebb.controller.watch;

import org.jspecify.annotations.NullMarked;

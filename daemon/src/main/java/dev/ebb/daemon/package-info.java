/** What the daemons share: signals, the heap's upkeep, and the small HTTP server. */
@NullMarked
package dev.ebb.daemon;

import org.jspecify.annotations.NullMarked;

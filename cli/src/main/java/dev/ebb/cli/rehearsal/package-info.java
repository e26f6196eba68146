/** Runs for {@code dist/assemble}, which archives the classes that they load. */
@NullMarked
package dev.ebb.cli.rehearsal;

import org.jspecify.annotations.NullMarked;

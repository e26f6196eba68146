/** The ebb command: it parses, wires and prints. */
@NullMarked
package dev.ebb.cli;

import org.jspecify.annotations.NullMarked;

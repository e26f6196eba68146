/** The commands that need no cluster. */
@NullMarked
package dev.ebb.cli.local;

import org.jspecify.annotations.NullMarked;

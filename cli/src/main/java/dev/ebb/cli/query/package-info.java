/** The commands that ask a controller. */
@NullMarked
package dev.ebb.cli.query;

import org.jspecify.annotations.NullMarked;

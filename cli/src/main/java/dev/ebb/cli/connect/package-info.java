/** How a command reaches a controller. */
@NullMarked
package dev.ebb.cli.connect;

import org.jspecify.annotations.NullMarked;

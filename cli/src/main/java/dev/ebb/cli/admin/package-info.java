/** The commands that change rules with the user's own credentials. */
@NullMarked
package dev.ebb.cli.admin;

import org.jspecify.annotations.NullMarked;

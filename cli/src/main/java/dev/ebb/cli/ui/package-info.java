/** The command that serves the page. */
@NullMarked
package dev.ebb.cli.ui;

import org.jspecify.annotations.NullMarked;

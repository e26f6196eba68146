/** The controller's answers, for people. */
@NullMarked
package dev.ebb.cli.views;

import org.jspecify.annotations.NullMarked;

/** Keeps the controller's state in SQLite. */
@NullMarked
package dev.ebb.controller.store;

import org.jspecify.annotations.NullMarked;

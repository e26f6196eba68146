/** The daily totals of resource hours, and where they are kept. */
@NullMarked
package dev.ebb.controller.totals;

import org.jspecify.annotations.NullMarked;

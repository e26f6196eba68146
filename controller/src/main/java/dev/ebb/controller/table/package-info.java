/**
 * Flat arrays for what there are millions of. A number that changes in place makes no work for the collector, and the store reads what
 * has changed in the order in which it lies in memory.
 */
@NullMarked
package dev.ebb.controller.table;

import org.jspecify.annotations.NullMarked;

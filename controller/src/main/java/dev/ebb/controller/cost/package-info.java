/** Meters what workloads cost and what was saved, and prices it. */
@NullMarked
package dev.ebb.controller.cost;

import org.jspecify.annotations.NullMarked;

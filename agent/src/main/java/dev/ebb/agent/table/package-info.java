/** The running totals of each named edge. */
@NullMarked
package dev.ebb.agent.table;

import org.jspecify.annotations.NullMarked;

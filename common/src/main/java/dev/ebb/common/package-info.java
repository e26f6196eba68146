/** Value types: times, durations, peers, addresses and quantities, and how they are printed. */
@NullMarked
package dev.ebb.common;

import org.jspecify.annotations.NullMarked;

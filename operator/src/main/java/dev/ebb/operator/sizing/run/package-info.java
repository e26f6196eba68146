/** Finds the scalers that are due, and carries out their steps. */
@NullMarked
package dev.ebb.operator.sizing.run;

import org.jspecify.annotations.NullMarked;

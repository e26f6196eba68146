/** Reads a namespace, and carries out the steps of its rules. */
@NullMarked
package dev.ebb.operator.sleep.run;

import org.jspecify.annotations.NullMarked;

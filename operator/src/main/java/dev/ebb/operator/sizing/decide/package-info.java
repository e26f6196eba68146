/** Decides a scaler's next step, as a value. It makes no call. */
@NullMarked
package dev.ebb.operator.sizing.decide;

import org.jspecify.annotations.NullMarked;

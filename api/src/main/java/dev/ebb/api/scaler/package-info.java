/** The WorkloadScaler and the WorkloadScalerRule. */
@NullMarked
package dev.ebb.api.scaler;

import org.jspecify.annotations.NullMarked;

/**
 * Right-sizes workloads. {@code Sizing} decides from a scaler and a {@code Scene}, and {@code Sizer} carries that out.
 */
@NullMarked
package dev.ebb.controller.sizing;

import org.jspecify.annotations.NullMarked;

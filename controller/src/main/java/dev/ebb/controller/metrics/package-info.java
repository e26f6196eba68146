/** The controller's metrics. */
@NullMarked
package dev.ebb.controller.metrics;

import org.jspecify.annotations.NullMarked;

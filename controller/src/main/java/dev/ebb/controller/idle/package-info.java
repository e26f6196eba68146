/** For which time each workload has been observed, and whether it is idle. */
@NullMarked
package dev.ebb.controller.idle;

import org.jspecify.annotations.NullMarked;

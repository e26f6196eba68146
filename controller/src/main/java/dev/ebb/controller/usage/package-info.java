/** What containers use: the latest samples, and a decaying history of each workload's. */
@NullMarked
package dev.ebb.controller.usage;

import org.jspecify.annotations.NullMarked;

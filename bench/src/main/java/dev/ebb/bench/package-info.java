/** The Java of the benchmarks. */
@NullMarked
package dev.ebb.bench;

import org.jspecify.annotations.NullMarked;

/** The Java of {@code bench/soak}. */
@NullMarked
package dev.ebb.bench.soak;

import org.jspecify.annotations.NullMarked;

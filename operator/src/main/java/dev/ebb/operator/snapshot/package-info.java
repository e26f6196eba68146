/** One view of a namespace, for sleep and sizing alike. */
@NullMarked
package dev.ebb.operator.snapshot;

import org.jspecify.annotations.NullMarked;

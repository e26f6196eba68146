/** Keeps a rule in each namespace that an AutoStoppingPolicy selects. */
@NullMarked
package dev.ebb.operator.policy;

import org.jspecify.annotations.NullMarked;

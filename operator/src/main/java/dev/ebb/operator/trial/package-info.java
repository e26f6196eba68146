/** How a change is verified, for sleep and sizing alike. */
@NullMarked
package dev.ebb.operator.trial;

import org.jspecify.annotations.NullMarked;

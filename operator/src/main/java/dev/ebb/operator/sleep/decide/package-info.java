/** Decides a rule's next step, as a value. It makes no call. All that a wake needs is in the rule's status before anything is stopped. */
@NullMarked
package dev.ebb.operator.sleep.decide;

import org.jspecify.annotations.NullMarked;

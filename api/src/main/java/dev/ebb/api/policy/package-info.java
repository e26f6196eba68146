/** The AutoStoppingPolicy, which gives a rule to each namespace of a fleet. */
@NullMarked
package dev.ebb.api.policy;

import org.jspecify.annotations.NullMarked;

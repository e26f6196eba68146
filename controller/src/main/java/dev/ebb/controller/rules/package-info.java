/**
 * Stops idle applications, and wakes them. {@code Cycle} decides each step from a rule and a {@code Situation}, and
 * {@code Reconciler} carries it out. All that a wake needs is in the rule's status before anything is stopped.
 */
@NullMarked
package dev.ebb.controller.rules;

import org.jspecify.annotations.NullMarked;

/** Lists all that keeps a rule or an application awake, with the cure of each. */
@NullMarked
package dev.ebb.controller.diagnosis;

import org.jspecify.annotations.NullMarked;

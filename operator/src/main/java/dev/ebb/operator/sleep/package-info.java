/** What the parts that stop and wake applications share. */
@NullMarked
package dev.ebb.operator.sleep;

import org.jspecify.annotations.NullMarked;

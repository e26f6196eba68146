/** All that changes the cluster. It knows the controller only as {@code Observations}. */
@NullMarked
package dev.ebb.operator;

import org.jspecify.annotations.NullMarked;

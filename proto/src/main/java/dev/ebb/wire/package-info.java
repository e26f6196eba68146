/** All that a consumer needs to reach a cluster's controller. The API itself is {@code dev.ebb.v1}. */
@NullMarked
package dev.ebb.wire;

import org.jspecify.annotations.NullMarked;

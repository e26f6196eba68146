/** What both ends of the contract do with its messages. Internal: the API is {@code dev.ebb.v1}. */
@NullMarked
package dev.ebb.wire;

import org.jspecify.annotations.NullMarked;

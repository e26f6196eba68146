/** Learns from an admission webhook what people do with kubectl, and notes it on the rules that it bears on. */
@NullMarked
package dev.ebb.operator.webhook;

import org.jspecify.annotations.NullMarked;

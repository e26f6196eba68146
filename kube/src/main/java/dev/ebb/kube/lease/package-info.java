/** Leader election with a Lease. */
@NullMarked
package dev.ebb.kube.lease;

import org.jspecify.annotations.NullMarked;

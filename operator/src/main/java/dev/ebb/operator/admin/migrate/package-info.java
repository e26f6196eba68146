/** Turns single-workload rules of {@code ccm.harness.io} into Ebb's. */
@NullMarked
package dev.ebb.operator.admin.migrate;

import org.jspecify.annotations.NullMarked;

/** The Kubernetes lab of {@code lab/kubelab}, for tests. */
@NullMarked
package dev.ebb.testbed.lab;

import org.jspecify.annotations.NullMarked;

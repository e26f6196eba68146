/** The Kubernetes client: requests, list and watch, and objects as JSON and YAML. */
@NullMarked
package dev.ebb.kube;

import org.jspecify.annotations.NullMarked;

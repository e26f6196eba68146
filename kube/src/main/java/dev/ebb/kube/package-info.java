/** The Kubernetes client: credentials, requests, and list and watch. */
@NullMarked
package dev.ebb.kube;

import org.jspecify.annotations.NullMarked;

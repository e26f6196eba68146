/** Kubernetes objects as JSON and YAML: reading them from files and responses, and writing them. */
@NullMarked
package dev.ebb.kube.json;

import org.jspecify.annotations.NullMarked;

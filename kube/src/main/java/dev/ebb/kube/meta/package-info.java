/** What all Kubernetes objects share: conditions, Events, selectors and field managers. */
@NullMarked
package dev.ebb.kube.meta;

import org.jspecify.annotations.NullMarked;

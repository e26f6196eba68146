/** What all that acts on Ebb's own Kubernetes objects shares: who leads, conditions, Events and paths. */
@NullMarked
package dev.ebb.controller.kube;

import org.jspecify.annotations.NullMarked;

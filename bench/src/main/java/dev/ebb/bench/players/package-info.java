/** Plays the pods and the wakers of a real API server that has no nodes and none of Kubernetes' controllers. */
@NullMarked
package dev.ebb.bench.players;

import org.jspecify.annotations.NullMarked;

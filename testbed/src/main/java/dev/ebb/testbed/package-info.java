/** Throwaway hosts in network namespaces and a cgroup of their own, for the demo and the kernel tests. */
@NullMarked
package dev.ebb.testbed;

import org.jspecify.annotations.NullMarked;

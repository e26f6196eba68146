/** Samples the CPU and memory of a node's containers from their cgroups. */
@NullMarked
package dev.ebb.agent.metering;

import org.jspecify.annotations.NullMarked;

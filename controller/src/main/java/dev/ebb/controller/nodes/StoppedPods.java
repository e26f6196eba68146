package dev.ebb.controller.nodes;

import dev.ebb.api.rule.PodFootprint;
import dev.ebb.v1.Peer;
import java.util.Map;

/** The pods of a workload that a rule has stopped, or would have. */
public record StoppedPods(Peer workload, int pods, PodFootprint footprint, Map<String, String> labels) {}

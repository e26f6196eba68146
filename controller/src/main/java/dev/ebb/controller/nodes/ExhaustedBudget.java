package dev.ebb.controller.nodes;

import dev.ebb.kube.meta.LabelSelector;

/** A PodDisruptionBudget that allows no eviction now. */
public record ExhaustedBudget(String namespace, String name, LabelSelector selector) {}

package dev.ebb.operator.sleep.decide;

import dev.ebb.operator.snapshot.NetworkPolicyView;
import dev.ebb.v1.Peer;
import java.util.List;
import java.util.Map;

/** A workload that calls a rule's, with its pods' labels and the NetworkPolicies of its namespace. */
public record CallerEgress(Peer caller, Map<String, String> labels, List<NetworkPolicyView> policies) {}

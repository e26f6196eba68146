package dev.ebb.controller.apps;

import dev.ebb.v1.Application;
import dev.ebb.v1.Peer;
import dev.ebb.v1.SharedWorkload;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * How the workloads group at one moment.
 *
 * @param names of each workload that is not shared
 * @param estranged those with a caller that was in their application last time, and no longer is
 * @param divided all whose application of last time has split
 * @param entered those to which Ingresses or routes lead, each with these
 */
record Groups(
        List<Application> applications,
        List<SharedWorkload> shared,
        Map<Peer, ApplicationName> names,
        Map<Peer, WorkloadTraits> traits,
        Set<Peer> estranged,
        Set<Peer> divided,
        Map<Peer, List<Peer>> entered) {

    /** Before the first grouping, only the names of an earlier run are known. */
    static Groups remembering(Map<Peer, ApplicationName> names) {
        return new Groups(List.of(), List.of(), names, Map.of(), Set.of(), Set.of(), Map.of());
    }

    List<Application> applications(Predicate<Peer> wanted) {
        return applications.stream()
                .filter(each -> each.getWorkloadsList().stream().anyMatch(wanted))
                .toList();
    }

    WorkloadTraits traits(Peer workload) {
        return traits.getOrDefault(workload, WorkloadTraits.NONE);
    }

    /** The id of a workload's application, or empty. */
    String application(Peer workload) {
        return names.get(workload) instanceof ApplicationName name ? workload.getNamespace() + "/" + name.text() : "";
    }

    /** Whether the client's calls are the application's own: a rule would stop it together with the server. */
    boolean isChatter(Peer client, Peer server) {
        return !application(server).isEmpty()
                && application(server).equals(application(client))
                && RecommendedRule.covers(client, traits(client));
    }
}

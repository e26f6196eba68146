package dev.ebb.controller.rules;

import com.google.common.collect.Sets;
import dev.ebb.controller.Usage;
import dev.ebb.controller.kube.Names;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Peers;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gathers the {@link Situation} of each of one namespace's rules. */
record Situations(Surroundings world, Survey survey, Wakers wakers, Lookups lookups) {
    /** The namespace's own rules, and those of others that may depend on them or be depended on. */
    Map<Rule.Name, Rule> related(Holdings holdings) {
        Map<Rule.Name, Rule> all = new HashMap<>();
        world.rules().related().stream()
                .filter(rule -> !rule.namespace().equals(holdings.namespace()))
                .forEach(rule -> all.put(rule.id(), rule));
        holdings.rules().forEach(rule -> all.put(rule.id(), rule));
        return all;
    }

    Situation of(Rule rule, Holdings holdings, Map<Rule.Name, Rule> related, Routing routing, Instant now)
            throws IOException {
        Membership membership = Membership.of(rule, holdings);
        Set<Peer> members = membership.workloads().stream().map(Workload::peer).collect(Collectors.toSet());
        Set<Peer> running = membership.workloads().stream()
                .filter(each -> each.replicas() > 0 && !each.id().isCronJob())
                .map(Workload::peer)
                .collect(Collectors.toSet());
        Peer waker = WakerDeployment.peer(rule.namespace());
        Situation situation = new Situation(
                now,
                holdings,
                membership,
                Dependencies.of(rule, related),
                world.controller().usage(members, running, waker),
                routing.standby(rule, holdings),
                rule.spec().schedule().at(now),
                Proxy.NONE,
                rule.spec().deleteAfter() == null ? null : scope(holdings, members),
                world.installation().namespace(),
                lookups);
        Proxy wanted = rule.spec().proxy()
                ? Proxy.of(rule, situation, survey.doors(), world.powers().proxy())
                : Proxy.NONE;
        Proxy proxy = routing.diversion.standing(rule, wanted, now);
        List<Wakers.Heard> heard = wakers.heard(rule.name());
        Usage usage = rule.spec().proxy()
                ? proxy.vouch(situation.usage(), heard, situation.waker().trouble(), waker)
                : situation.usage();
        return situation.with(withCallsTo(heard, members, usage), proxy);
    }

    /** Adds what the wakers took for use, as calls to one of the members. */
    private static Usage withCallsTo(List<Wakers.Heard> heard, Set<Peer> members, Usage usage) {
        Stream<Usage.Traffic> calls = heard.stream()
                .filter(each -> each.activity().hasUsedMillisAgo())
                .flatMap(each -> members.stream()
                        .limit(1)
                        .map(member -> new Usage.Traffic(
                                Peers.address(each.activity().getClient()),
                                member,
                                0,
                                each.at().minusMillis(each.activity().getUsedMillisAgo()),
                                each.activity().getOpen() > 0,
                                "")));
        return new Usage(
                usage.doubt(),
                usage.coveredFrom(),
                usage.coveredTo(),
                Stream.concat(usage.inbound().stream(), calls).toList(),
                usage.outbound(),
                usage.internal());
    }

    private Disuse.Scope scope(Holdings holdings, Set<Peer> members) throws IOException {
        String namespace = holdings.namespace();
        Peer waker = WakerDeployment.peer(namespace);
        Set<Peer> ruled = holdings.rules().stream()
                .flatMap(rule -> rule.status().workloads().stream())
                .filter(member -> !member.isCronJob())
                .map(member -> member.peer(namespace))
                .collect(Collectors.toSet());
        // A pod that the watch has not told of yet stands for itself, and is not covered.
        Set<Peer> present = holdings.pods().stream()
                .map(pod -> Objects.requireNonNullElse(pod.workload(), Peers.of("", "Pod", namespace, pod.name())))
                .filter(workload -> !workload.equals(waker))
                .collect(Collectors.toSet());
        boolean allowed = world.powers().delete();
        return new Disuse.Scope(
                allowed,
                namespace.equals("default") || Names.isSystem(namespace, world.installation()),
                allowed && survey.namespace().is("metadata", "labels", Disuse.LABEL),
                world.controller().usage(Sets.union(present, members), Sets.difference(present, ruled), waker));
    }
}

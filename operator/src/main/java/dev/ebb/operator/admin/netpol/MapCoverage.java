package dev.ebb.operator.admin.netpol;

import dev.ebb.common.Durations;
import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetActivityResponse;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Tells why a map may lack traffic that a policy would then block. Each answer is empty if nothing speaks for that. */
public final class MapCoverage {
    private MapCoverage() {}

    /** {@code activity} spans the time that must have been covered. A Job is seen only while it runs, so it is not held to that. */
    public static List<String> doubts(GetMapResponse map, GetActivityResponse activity, Duration least) {
        Instant from = Times.instant(map.getAsOf()).minus(least);
        Stream<String> unobserved = activity.getTimelinesList().stream()
                .filter(each -> each.hasWorkload()
                        && !each.getWorkload().getGroup().equals(Kind.JOB.group)
                        && !Installation.isWaker(each.getWorkload())
                        && each.getStepsList().contains(Timeline.Step.UNOBSERVED))
                .map(each -> "%s was not observed for %s of the last %s"
                        .formatted(
                                Peers.text(each.getWorkload()),
                                Durations.text(Times.duration(activity.getStep())
                                        .multipliedBy(
                                                Collections.frequency(each.getStepsList(), Timeline.Step.UNOBSERVED))),
                                Durations.text(least)));
        return Stream.concat(unobserved, gaps(map, from)).toList();
    }

    /** Of a capture, which has been seen from its first edge to its last. */
    public static List<String> doubts(GetMapResponse map, Duration least) {
        Instant last = map.getEdgesList().stream()
                .map(edge -> Times.instant(edge.getLastSeen()))
                .reduce(Instant.EPOCH, Times::later);
        Instant first = map.getEdgesList().stream()
                .filter(Edge::hasFirstSeen)
                .map(edge -> Times.instant(edge.getFirstSeen()))
                .reduce(last, Times::earlier);
        Stream<String> brief = first.plus(least).isAfter(last)
                ? Stream.of("the capture spans only %s of %s"
                        .formatted(Durations.rough(first.until(last)), Durations.text(least)))
                : Stream.empty();
        return Stream.concat(brief, gaps(map, first)).toList();
    }

    private static Stream<String> gaps(GetMapResponse map, Instant from) {
        return map.getGapsList().stream()
                .filter(gap -> !gap.hasTo() || Times.instant(gap.getTo()).isAfter(from))
                .map(gap -> "the map has a gap" + (gap.getNode().isEmpty() ? "" : " on " + gap.getNode()) + ": "
                        + gap.getDetail());
    }
}

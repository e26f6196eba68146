package dev.ebb.demo;

import dev.ebb.agent.Agent;
import dev.ebb.agent.capture.Capture;
import dev.ebb.bpf.Probe;
import dev.ebb.common.Times;
import dev.ebb.controller.Controller;
import dev.ebb.controller.ReportStream;
import dev.ebb.controller.grpc.LocalApi;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.page.PageAccess;
import dev.ebb.page.Site;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.Heartbeat;
import dev.ebb.v1.Hello;
import dev.ebb.v1.ReportRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The shop from its capture, over and over, told to a real controller a beat at a time. */
final class RecordedShow implements Show {
    /** Enough for the packets of the beat that starts at a time. */
    private static final Duration LEAD = Duration.ofMillis(250);

    private static final int BEATS = (int) Demo.DEFAULT_LENGTH.dividedBy(DemoPace.BEAT);

    /** While the visitors see only the front page, these go idle. A rule would then stop them until the next order. */
    private static final Set<String> SLEEPERS = Set.of(ShopWorkload.API.workload(), ShopWorkload.DB.workload());

    private static final Duration ASLEEP_FROM = Duration.ofMillis(11_500);

    private final Recording recording = new Recording();
    private final Instant start = Instant.now();
    private final Inventory inventory;
    private final Controller controller;
    private final ReportStream ingest;
    private final LocalApi api;

    /** What the capture holds up to each of its beats, by each edge's name. */
    private final Map<Integer, Map<EdgeReport, EdgeReport>> replays = new HashMap<>();

    private final Map<EdgeReport, EdgeReport.Builder> totals = new HashMap<>();
    private volatile Duration played = Duration.ZERO;
    private long beats;

    RecordedShow(ScratchDirectory scratch) {
        inventory = scratch.inventory(recording.clusterFile());
        controller = new Controller(inventory, () -> start.plus(played), Controller.Settings.DEFAULT);
        ingest = controller.ingest(
                Hello.newBuilder().setNode(Shop.NODE).setRun("recording").build());
        api = new LocalApi(controller);
        var _ = advanceTo(Duration.ZERO); // so that the page has something to show from the start
    }

    @Override
    public String introduction() {
        return "This is a recording: a shop of five processes was captured with tcpdump, and is played over and over.\n"
                + "Its sleep and wake are acted out, since in a cluster a rule would do that.";
    }

    @Override
    public Site site() {
        return new Site(api.channel(), Site.Source.RECORDING, new PageAccess.Open());
    }

    @Override
    public View advanceTo(Duration elapsed) {
        for (; beats <= elapsed.dividedBy(DemoPace.BEAT); beats++) {
            played = DemoPace.BEAT.multipliedBy(beats);
            play((int) (beats % BEATS));
        }
        return settle();
    }

    private Duration position() {
        return DemoPace.BEAT.multipliedBy(played.dividedBy(DemoPace.BEAT) % BEATS);
    }

    private void play(int beat) {
        boolean asleep = Scene.at(position()) == Scene.BROWSING && position().compareTo(ASLEEP_FROM) >= 0;
        ReportRequest.Builder report = ReportRequest.newBuilder();
        Map<EdgeReport, EdgeReport> before = beat == 0 ? Map.of() : replay(beat - 1);
        replay(beat).forEach((name, now) -> {
            EdgeReport last = before.getOrDefault(name, EdgeReport.getDefaultInstance());
            if (now.getBytesToServer() + now.getConnections() > last.getBytesToServer() + last.getConnections()) {
                int id = totals.size() + 1;
                EdgeReport.Builder sum =
                        totals.computeIfAbsent(name, _ -> name.toBuilder().setId(id));
                report.addEdges(sum.setConnections(sum.getConnections() + now.getConnections() - last.getConnections())
                        .setBytesToServer(sum.getBytesToServer() + now.getBytesToServer() - last.getBytesToServer())
                        .setBytesToClient(sum.getBytesToClient() + now.getBytesToClient() - last.getBytesToClient())
                        .setOpen(now.getOpen())
                        .setFirstSeenAge(Times.proto(played))
                        .setLastSeenAge(Times.proto(Duration.ZERO)));
            }
        });
        // Unlike just any capture, this one is known to hold all of the pods' traffic.
        Heartbeat.Builder heartbeat = report.getHeartbeatBuilder()
                .setRevision(beats + 1)
                .setCoveredFromAge(Times.proto(played))
                .setCoveredToAge(Times.proto(Duration.ZERO))
                .setEcho(Times.proto(start.plus(played)));
        for (Pod pod : inventory.runningPods()) {
            boolean stopped = asleep && SLEEPERS.contains(pod.workload().getName());
            controller.setAsleep(pod.workload(), stopped ? "shop" : null);
            if (!stopped) {
                heartbeat
                        .getPodsBuilder()
                        .addPodsBuilder()
                        .setUid(pod.uid())
                        .setName(pod.name())
                        .setWorkload(pod.workload())
                        .setReadyAge(Times.proto(played));
            }
        }
        ingest.accept(report.build());
        controller.step();
    }

    /** Each is from the start, as the reader of captures holds its news back until a capture ends. */
    private Map<EdgeReport, EdgeReport> replay(int beat) {
        return replays.computeIfAbsent(beat, _ -> {
            Instant end = beat == BEATS - 1
                    ? recording.last()
                    : recording.first().plus(DemoPace.BEAT.multipliedBy(beat)).plus(LEAD);
            var agent = new Agent(Shop.NODE, inventory, InstantSource.fixed(end), Probe.DEFAULT_MAX_EDGES);
            Capture.read(List.of(recording.upTo(end)), inventory, false, agent, _ -> {});
            Map<EdgeReport, EdgeReport> edges = new LinkedHashMap<>();
            try (Agent.Feed feed = agent.feed()) {
                feed.accept(ingest.response().toBuilder().clearStoredRevision().build());
                feed.drain(report -> report.getEdgesList().forEach(edge -> edges.put(name(edge), edge)));
            }
            return edges;
        });
    }

    private static EdgeReport name(EdgeReport edge) {
        return edge.toBuilder()
                .clearId()
                .clearConnections()
                .clearOpen()
                .clearBytesToServer()
                .clearBytesToClient()
                .clearFirstSeenAge()
                .clearLastSeenAge()
                .clearFingerprints()
                .build();
    }

    @Override
    public View settle() {
        return View.of(
                played,
                Scene.at(position()),
                controller.mapQueries().getMap(View.MAP),
                controller.mapQueries().getIdleness(View.IDLENESS));
    }

    @Override
    public String conclusion(View last) {
        return "Ebb counted " + TrafficTotals.of(last.edges()).text() + ". As root on Linux, the demo runs live.";
    }

    @Override
    public void close() {
        api.close();
        ingest.close();
    }
}

package dev.ebb.cli.query;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import dev.ebb.cli.connect.ConnectOptions;
import dev.ebb.cli.connect.ControllerConnection;
import dev.ebb.cli.connect.KubeconfigOptions;
import dev.ebb.cli.options.FormatOption;
import dev.ebb.cli.options.Version;
import dev.ebb.cli.views.Table;
import dev.ebb.common.Times;
import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.installation.Finding;
import dev.ebb.kube.installation.Finding.Result;
import dev.ebb.kube.installation.InstallationStatus;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.wire.Failure;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
        name = "status",
        description =
                "Look over the Ebb of a cluster: versions, controllers, the leader, the webhook, agents and coverage.")
public final class StatusCommand implements Callable<Integer> {
    private static final String COVERAGE = "coverage";

    private static final int MAX_REASONS = 5;

    private record Report(List<Finding> findings) {}

    @Mixin
    private ConnectOptions connect;

    @Mixin
    private FormatOption output;

    @Mixin
    private KubeconfigOptions kubeconfig;

    @Override
    public Integer call() {
        List<Finding> findings = new ArrayList<>();
        try (ControllerConnection connection = connect.to(kubeconfig.one())) {
            if (!(connection.cluster() instanceof ApiEndpoint client)) {
                throw new Failure("ebb status needs a cluster: pass --kubeconfig. For this machine, run ebb doctor");
            }
            InstallationStatus status =
                    new InstallationStatus(new ApiTransport(client, QueryCommand.ANSWER_LIMIT), connect.installation());
            findings.addAll(status.findings(Version.current()));
            findings.addAll(
                    status.hasReadyController()
                            ? coverage(connection)
                            : List.of(new Finding(COVERAGE, Result.FAILED, "no controller is ready to tell")));
        }
        if (!output.printData(
                () -> KubeJson.mapper().writerWithDefaultPrettyPrinter().writeValueAsString(new Report(findings)),
                output.out())) {
            Table table = new Table("CHECK", "RESULT", "DETAIL");
            for (Finding each : findings) {
                String result = each.result().name();
                table.add(
                        each.check(),
                        each.result() == Result.FAILED ? result : result.toLowerCase(Locale.ROOT),
                        each.detail());
            }
            table.print(output.out());
        }
        output.out().flush();
        return findings.stream().anyMatch(each -> each.result() == Result.FAILED) ? ExitCode.SOFTWARE : ExitCode.OK;
    }

    private List<Finding> coverage(ControllerConnection connection) {
        try {
            return coverage(MapServiceGrpc.newBlockingStub(connection.channel(""))
                    .withDeadlineAfter(QueryCommand.ANSWER_LIMIT)
                    .getIdleness(GetIdlenessRequest.newBuilder()
                            .setIdleAfter(Times.proto(Duration.ofSeconds(1)))
                            .build())
                    .getWorkloadsList());
        } catch (Failure e) {
            return List.of(new Finding(COVERAGE, Result.UNKNOWN, String.valueOf(e.getMessage())));
        } catch (StatusRuntimeException e) {
            boolean refused = e.getStatus().getCode() == Status.Code.PERMISSION_DENIED
                    || e.getStatus().getCause() instanceof Failure;
            return List.of(new Finding(COVERAGE, refused ? Result.UNKNOWN : Result.FAILED, ConnectOptions.explain(e)));
        }
    }

    private static List<Finding> coverage(List<Idleness> workloads) {
        List<Idleness> unknown = workloads.stream()
                .filter(each -> each.getState() == Idleness.State.UNKNOWN)
                .toList();
        String count = "%d of %d workloads are observed or asleep"
                .formatted(workloads.size() - unknown.size(), workloads.size());
        ListMultimap<String, String> byReason = LinkedListMultimap.create();
        unknown.forEach(each -> byReason.put(each.getReason(), each.getNamespace() + "/" + each.getName()));
        return Stream.concat(
                        Stream.of(new Finding(
                                COVERAGE,
                                unknown.isEmpty() ? Result.OK : Result.NOTE,
                                count + (unknown.isEmpty() ? "" : "; ebb idle lists the rest"))),
                        Finding.grouped(COVERAGE, Result.NOTE, byReason).limit(MAX_REASONS))
                .toList();
    }
}

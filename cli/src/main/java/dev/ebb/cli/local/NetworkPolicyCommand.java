package dev.ebb.cli.local;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.ebb.agent.capture.Replay;
import dev.ebb.agent.capture.file.CaptureSource;
import dev.ebb.cli.connect.ConnectOptions;
import dev.ebb.cli.connect.ControllerConnection;
import dev.ebb.cli.connect.KubeconfigOptions;
import dev.ebb.cli.options.FormatOption.Format;
import dev.ebb.cli.options.MapOptions;
import dev.ebb.cli.options.NameOptions;
import dev.ebb.cli.options.OutputOptions;
import dev.ebb.cli.query.QueryCommand;
import dev.ebb.cli.views.Table;
import dev.ebb.common.Printable;
import dev.ebb.common.Times;
import dev.ebb.controller.map.EdgeFilter;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.read.ClusterFile;
import dev.ebb.inventory.read.ObjectFiles;
import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.operator.admin.netpol.MapCoverage;
import dev.ebb.operator.admin.netpol.PolicyCheck;
import dev.ebb.operator.admin.netpol.PolicyGenerator;
import dev.ebb.operator.admin.netpol.PolicyObjects;
import dev.ebb.v1.ApplicationServiceGrpc;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetActivityRequest;
import dev.ebb.v1.GetActivityResponse;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.wire.Failure;
import io.grpc.Channel;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "network-policy",
        description = {
            "Print NetworkPolicies that admit a namespace's observed traffic, and nothing else.",
            "With --check, list the observed traffic that given policies would block."
        })
public final class NetworkPolicyCommand implements Callable<Integer> {
    private static final int MAX_DOUBTS = 3;

    private record Observed(GetMapResponse map, List<String> doubts) {}

    private record Findings(@JsonInclude List<PolicyCheck.Blocked> blocked) {}

    @Spec
    private CommandSpec command;

    @Parameters(
            arity = "0..*",
            paramLabel = "CAPTURE",
            description = "Take the traffic from these captures, and ask no controller.")
    private List<Path> captures = new ArrayList<>();

    @Option(names = "--cluster", paramLabel = "FILE", description = NameOptions.CLUSTER_HELP)
    private List<Path> clusterFiles = new ArrayList<>();

    @Option(
            names = "--check",
            paramLabel = "FILE",
            description = "The policies to check; - is standard input. May be repeated.")
    private List<Path> checked = new ArrayList<>();

    @Option(
            names = "--least-coverage",
            paramLabel = "DURATION",
            description = "How long the namespace must have been observed without a gap, up to 7d. Default: 1d.")
    private Duration least = Duration.ofDays(1);

    @Option(names = "--force", description = "Print policies although coverage was short, or had gaps.")
    private boolean force;

    @Mixin
    private OutputOptions output;

    @Mixin
    private MapOptions mapOptions;

    @Mixin
    private ConnectOptions connect;

    @Mixin
    private KubeconfigOptions kubeconfig;

    @Override
    public Integer call() {
        if (output.namespaces.isAll()) {
            throw new ParameterException(
                    command.commandLine(), "policies are made for one namespace at a time: pass -n");
        }
        if (!captures.isEmpty() && clusterFiles.isEmpty()) {
            throw new ParameterException(
                    command.commandLine(), "a capture needs --cluster, for its workloads and their labels");
        }
        try (ControllerConnection connection = connect.to(kubeconfig.one())) {
            String given = output.namespaces.namespace();
            String namespace =
                    !given.isEmpty() ? given : captures.isEmpty() ? connection.contextNamespace() : "default";
            Filter filter = Filter.newBuilder().setNamespace(namespace).build();
            PolicyObjects objects = objects(connection);
            if (!objects.hasWorkloads(namespace)) {
                throw new Failure("no workload is known in the namespace " + namespace);
            }
            Observed observed = captures.isEmpty() ? ask(connection.channel(namespace), filter) : replay(filter);
            return checked.isEmpty() ? generate(namespace, observed, objects) : check(namespace, observed, objects);
        }
    }

    private PolicyObjects objects(ControllerConnection connection) {
        if (!clusterFiles.isEmpty()) {
            return PolicyObjects.of(
                    new ObjectFiles(clusterFiles, "the cluster file", "", NameOptions.warnings(command)));
        }
        if (connection.cluster() instanceof ApiEndpoint cluster) {
            return PolicyObjects.of(new ApiTransport(cluster, QueryCommand.ANSWER_LIMIT));
        }
        throw new Failure("policies need the workloads' labels: pass --kubeconfig or --cluster");
    }

    private Observed ask(Channel channel, Filter filter) {
        GetMapResponse map = MapServiceGrpc.newBlockingStub(channel)
                .withDeadlineAfter(QueryCommand.ANSWER_LIMIT)
                .getMap(GetMapRequest.newBuilder().setFilter(filter).build());
        GetActivityResponse activity = ApplicationServiceGrpc.newBlockingStub(channel)
                .withDeadlineAfter(QueryCommand.ANSWER_LIMIT)
                .getActivity(GetActivityRequest.newBuilder()
                        .setFilter(filter)
                        .setSpan(Times.proto(least))
                        .setStep(Times.proto(Duration.ofMinutes(1)))
                        .build());
        return new Observed(map, MapCoverage.doubts(map, activity, least));
    }

    private Observed replay(Filter filter) {
        Inventory inventory = mapOptions.named(ClusterFile.read(clusterFiles, _ -> {}));
        Replay replay = Replay.of(
                captures.stream().distinct().map(CaptureSource::of).toList(), inventory, false, "replay", _ -> {});
        GetMapResponse map = new LocalController(replay.agent(), inventory, replay.clock(), List.of())
                .updated()
                .mapQueries()
                .getMap(GetMapRequest.newBuilder().setFilter(filter).build());
        return new Observed(
                map,
                Stream.concat(MapCoverage.doubts(map, least).stream(), replay.summary().warnings().stream())
                        .toList());
    }

    private int generate(String namespace, Observed observed, PolicyObjects objects) {
        if (!observed.doubts.isEmpty() && !force) {
            throw new Failure("the policies might block traffic that was not seen, since " + doubts(observed)
                    + ". Wait, lower --least-coverage, or pass --force");
        }
        warnOfDoubts(observed);
        PolicyGenerator generator = new PolicyGenerator(namespace, observed.map, objects, mapOptions.ranges());
        List<Map<String, ?>> policies = generator.policies(new EdgeFilter(output.filter(), objects::labels)::has);
        generator.notes().forEach(NameOptions.warnings(command));
        PrintWriter out = output.out();
        if (output.isJson()) {
            out.println(KubeJson.mapper()
                    .readTree(KubeJson.canonical(Map.of("apiVersion", "v1", "kind", "List", "items", policies)))
                    .toPrettyString());
        } else {
            policies.stream()
                    .map(policy -> KubeJson.mapper().readTree(KubeJson.canonical(policy)))
                    .forEach(policy -> out.print(
                            output.is(Format.NAME)
                                    ? namespace + "/networkpolicy/"
                                            + Printable.printable(
                                                    policy.at("/metadata/name").asString()) + "\n"
                                    : "---\n" + KubeJson.yaml(policy)));
        }
        return ExitCode.OK;
    }

    private int check(String namespace, Observed observed, PolicyObjects objects) {
        ObjectFiles files = new ObjectFiles(checked, "the file", "", NameOptions.warnings(command));
        List<PolicyCheck.Blocked> blocked =
                new PolicyCheck(files, namespace, objects, mapOptions.ranges()).of(observed.map);
        warnOfDoubts(observed);
        if (!output.printData(
                () -> KubeJson.mapper().writerWithDefaultPrettyPrinter().writeValueAsString(new Findings(blocked)),
                output.out())) {
            Table table = new Table("CLIENT", "SERVER", "PORT", "BLOCKED BY");
            blocked.forEach(
                    each -> table.add(each.client(), each.server(), each.port() + "/" + each.protocol(), each.by()));
            if (blocked.isEmpty()) {
                output.out().println("They would block none of the observed traffic.");
            } else {
                table.print(output.out());
            }
        }
        return blocked.isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private void warnOfDoubts(Observed observed) {
        if (!observed.doubts.isEmpty()) {
            NameOptions.warnings(command).accept("traffic may be missing, since " + doubts(observed));
        }
    }

    private static String doubts(Observed observed) {
        int more = observed.doubts.size() - MAX_DOUBTS;
        return observed.doubts.stream().limit(MAX_DOUBTS).collect(Collectors.joining("; "))
                + (more > 0 ? "; and " + more + " more" : "");
    }
}

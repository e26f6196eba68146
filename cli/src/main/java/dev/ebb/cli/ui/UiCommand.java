package dev.ebb.cli.ui;

import dev.ebb.cli.connect.ConnectOptions;
import dev.ebb.cli.query.FilteredQueryCommand;
import dev.ebb.daemon.StopSignal;
import dev.ebb.operator.admin.RuleAdmin;
import dev.ebb.page.Controls;
import dev.ebb.page.Site;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.MapServiceGrpc;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.grpc.ManagedChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "ui", description = "Open a controller's map in the browser, with your kubeconfig's rights.")
public final class UiCommand implements Runnable {
    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAMESPACE",
            description = "Start at this namespace, and use its viewer if you may not see all.")
    private String namespace = "";

    @Option(names = "--read-only", description = "Have no buttons that make or steer rules.")
    private boolean readOnly;

    @Mixin
    private PageOptions page;

    @Mixin
    private ConnectOptions connect;

    @Option(names = "--kubeconfig", paramLabel = "FILE", description = FilteredQueryCommand.KUBECONFIG_HELP)
    private @Nullable Path kubeconfig;

    @Override
    public void run() {
        PageOptions.requirePage();
        Filter filter = Filter.newBuilder().setNamespace(namespace).build();
        try (ConnectOptions _ = connect) {
            ManagedChannel channel = connect.channel(kubeconfig, namespace);
            try {
                // What stands in the way is better said here than on an empty page.
                var _ = MapServiceGrpc.newBlockingStub(channel)
                        .withDeadlineAfter(FilteredQueryCommand.ANSWER_LIMIT)
                        .getIdleness(GetIdlenessRequest.newBuilder()
                                .setFilter(filter)
                                .build());
                Controls controls = !readOnly && connect.cluster(kubeconfig) instanceof KubernetesClient cluster
                        ? new KubeconfigControls(new RuleAdmin(cluster))
                        : null;
                page.show(channel, Site.Source.LIVE, controls, filter, StopSignal.onSignal());
            } finally {
                channel.shutdownNow();
            }
        }
    }
}

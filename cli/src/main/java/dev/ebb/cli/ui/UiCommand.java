package dev.ebb.cli.ui;

import dev.ebb.cli.connect.ConnectOptions;
import dev.ebb.cli.connect.ControllerConnection;
import dev.ebb.cli.connect.KubeconfigOptions;
import dev.ebb.cli.options.NamespaceOptions;
import dev.ebb.cli.options.SelectorOption;
import dev.ebb.cli.query.QueryCommand;
import dev.ebb.daemon.StopSignal;
import dev.ebb.kube.ApiEndpoint;
import dev.ebb.operator.admin.RuleAdmin;
import dev.ebb.page.Controls;
import dev.ebb.page.Site;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.MapServiceGrpc;
import io.grpc.Channel;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "ui", description = "Open a controller's map in the browser, with your kubeconfig's rights.")
public final class UiCommand implements Runnable {
    @Mixin
    private NamespaceOptions namespaces;

    @Mixin
    private SelectorOption selector;

    @Option(names = "--read-only", description = "Have no buttons that make or steer rules.")
    private boolean readOnly;

    @Mixin
    private PageOptions page;

    @Mixin
    private ConnectOptions connect;

    @Mixin
    private KubeconfigOptions kubeconfig;

    @Override
    public void run() {
        PageOptions.requirePage();
        try (ControllerConnection connection = connect.to(kubeconfig.one())) {
            String namespace = namespaces.namespace().isEmpty() && !namespaces.isAll()
                    ? connection.confinement().orElse("")
                    : namespaces.namespace();
            Filter filter = Filter.newBuilder()
                    .setNamespace(namespace)
                    .setSelector(selector.text())
                    .build();
            Channel channel = connection.channel(namespace);
            // What stands in the way is better said here than on an empty page.
            var _ = MapServiceGrpc.newBlockingStub(channel)
                    .withDeadlineAfter(QueryCommand.ANSWER_LIMIT)
                    .getIdleness(
                            GetIdlenessRequest.newBuilder().setFilter(filter).build());
            Controls controls = !readOnly && connection.cluster() instanceof ApiEndpoint cluster
                    ? new KubeconfigControls(new RuleAdmin(cluster))
                    : null;
            page.show(channel, Site.Source.LIVE, controls, filter, StopSignal.onSignal());
        }
    }
}

package dev.ebb.cli.daemons;

import dev.ebb.cli.options.PriceOptions;
import dev.ebb.controller.Controller;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.controller.auth.Authenticator;
import dev.ebb.controller.cost.ClusterFacts;
import dev.ebb.controller.cost.CostAccounting;
import dev.ebb.controller.cost.PriceList;
import dev.ebb.controller.grpc.ReplicaClient;
import dev.ebb.controller.store.IncomingStore;
import dev.ebb.controller.tls.ServerTls;
import dev.ebb.controller.totals.ConfigMapArchive;
import dev.ebb.controller.totals.FolderArchive;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.TokenFile;
import dev.ebb.kube.installation.ControllerPods;
import dev.ebb.wire.SecureDialer;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where the controller keeps what it has learnt, from whom it gets that at its start, and the prices that it sets on it. */
final class HistoryOptions {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    @Option(names = "--data", paramLabel = "DIR", description = "Where the store is kept. Default: ~/.local/state/ebb.")
    private Path data = Path.of(System.getProperty("user.home"), ".local", "state", "ebb");

    @Option(
            names = "--replica-token-file",
            paramLabel = "FILE",
            description = "Start from a copy of a running replica's store, for which it shows this token.")
    private @Nullable Path replicaToken;

    @Mixin
    private PriceOptions prices;

    @Option(names = "--currency", paramLabel = "NAME", description = "What the prices are in, such as USD.")
    private String currency = "";

    /** Its place, once a running replica's has been copied there. */
    Path store(@Nullable KubernetesClient client, AccessPolicy access, InstantSource clock) {
        if (replicaToken != null && client != null && access instanceof Authenticator authenticator) {
            ServerTls tls = authenticator.tls();
            ControllerPods pods = new ControllerPods(new ApiTransport(client, TIMEOUT), tls.installation());
            var _ = new ReplicaClient(
                            () -> pods.addressesBeside(System.getenv().getOrDefault("HOSTNAME", "")),
                            new SecureDialer(
                                    tls.installation().serverName(), tls.authorities(), new TokenFile(replicaToken)),
                            new IncomingStore(data, clock))
                    .copy();
        }
        return data;
    }

    /** One on loopback is somebody's own, and keeps its totals to itself. */
    void connect(Controller controller, ClusterFacts facts, @Nullable KubernetesClient client, AccessPolicy access) {
        controller.connect(
                facts,
                client != null && access instanceof Authenticator authenticator
                        ? new ConfigMapArchive(
                                new ApiTransport(client, TIMEOUT),
                                authenticator.tls().installation())
                        : new FolderArchive(data.resolve("totals")),
                new CostAccounting.Settings(PriceList.of(prices.prices()), currency));
    }
}

package dev.ebb.bench;

import dev.ebb.common.SteadyClock;
import dev.ebb.controller.Controller;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.controller.grpc.ControllerServer;
import dev.ebb.controller.store.Store;
import dev.ebb.inventory.Inventory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.IntStream;

/** {@code NODES DIRECTORY}: the real controller with a made-up inventory. Prints its port, and ends after 15 minutes. */
final class BenchedController {
    private BenchedController() {}

    static void main(String[] arguments) throws InterruptedException {
        SyntheticCluster cluster = new SyntheticCluster(Integer.parseInt(arguments[0]));
        Inventory inventory = Inventory.live();
        IntStream.range(0, cluster.pods()).mapToObj(cluster::pod).forEach(inventory::put);
        IntStream.range(0, cluster.workloads()).mapToObj(cluster::service).forEach(inventory::put);
        inventory.markSynced();
        Store store = Store.open(Path.of(arguments[1]), inventory, new SteadyClock(), Controller.Settings.DEFAULT);
        try (var server = new ControllerServer(
                store, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), AccessPolicy.LOOPBACK)) {
            System.out.println(server.port());
            // A real cluster is never still: ten pods come and ten go each second.
            for (int tick = 0; tick < 9_000; tick++) {
                var pod = cluster.pod(cluster.pods() + tick);
                inventory.put(pod);
                Thread.sleep(100);
                inventory.remove(pod.uid(), Instant.now());
            }
        }
    }
}

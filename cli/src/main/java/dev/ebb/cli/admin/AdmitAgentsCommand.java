package dev.ebb.cli.admin;

import dev.ebb.cli.connect.InstallationOption;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.KubeClients;
import dev.ebb.wire.Failure;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The chart runs it in a namespace that Helm has just made, since Helm can give that no label. */
@Command(
        name = "admit-agents",
        hidden = true,
        description = "Have Pod Security admit the agent to Ebb's namespace, unless that has a level of its own.")
public final class AdmitAgentsCommand implements Runnable {
    @Mixin
    private InstallationOption system;

    @Override
    public void run() {
        String path = ApiPaths.core("", "namespaces", system.installation().namespace());
        try (KubernetesClient client = KubeClients.client(null)) {
            ApiTransport api = new ApiTransport(client, Duration.ofSeconds(30));
            if (!api.get(path)
                    .at("metadata", "labels", Installation.POD_SECURITY)
                    .exists()) {
                api.patch(
                        path + ApiPaths.AS_EBB,
                        Map.of("metadata", Map.of("labels", Map.of(Installation.POD_SECURITY, "privileged"))));
            }
        } catch (IOException e) {
            throw new Failure("can't label Ebb's namespace: " + KubeClients.cause(e), e);
        }
    }
}

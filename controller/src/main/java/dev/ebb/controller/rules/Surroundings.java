package dev.ebb.controller.rules;

import dev.ebb.controller.Controller;
import dev.ebb.controller.IgnoreRule;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.kube.Api;
import dev.ebb.inventory.kube.Installation;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import javax.net.ssl.SSLSocketFactory;

/**
 * What the reconcilers of all namespaces share.
 *
 * @param authorities those of the controller's certificate, as PEM
 * @param quietPods the cluster's collectors, and the pods that an ignore rule names; a few seconds old
 * @param leading whether this replica may still act
 */
record Surroundings(
        Api api,
        InstantSource clock,
        Inventory inventory,
        Controller controller,
        RuleWatch rules,
        Installation installation,
        WakerDeployment waker,
        Operator.Powers powers,
        SSLSocketFactory tls,
        Supplier<String> authorities,
        List<IgnoreRule> ignored,
        Supplier<List<Pod>> quietPods,
        BooleanSupplier leading) {

    Map<String, Object> wakerManifest(int replicas) {
        return waker.manifest(installation.serverName(), authorities.get(), replicas);
    }
}

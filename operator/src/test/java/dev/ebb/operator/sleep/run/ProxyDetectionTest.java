package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.controller.use.Coverage;
import dev.ebb.operator.sleep.decide.ProxyDetection;
import dev.ebb.operator.sleep.decide.WakerActivity;
import dev.ebb.operator.snapshot.IngressView;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.v1.WakerReport;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProxyDetectionTest {
    private static final IngressView DOOR = IngressView.read(SimulatedNamespace.tree("""
            {metadata: {namespace: shop, name: door}, spec: {defaultBackend: {service: {name: api}}, rules: [
              {host: a}, {http: {paths: [{backend: {resource: {name: bucket}}}, {backend: {service: {name: web-ebb-proxy}}}]}}]}}"""));

    private final SimulatedNamespace simulation = SimulatedNamespace.shop();

    ProxyDetectionTest() {
        simulation.spec = "detection: Proxy, workloads: [{kind: Deployment, name: web}]";
    }

    private String proxied() {
        return simulation.pass("31s").condition("Proxied").reason();
    }

    @Test
    void anIngressItselfSaysHowToPutItBack() {
        String pointer = "/spec/rules/1/http/paths/1/backend/service/name";
        assertThat(DOOR.services()).containsExactlyInAnyOrder("api", "web");
        assertThat(DOOR.renaming(IngressView::original))
                .containsExactly(
                        Map.of("op", "test", "path", pointer, "value", "web-ebb-proxy"),
                        Map.of("op", "replace", "path", pointer, "value", "web"));
    }

    @Test
    void theIngressIsLeftAloneUnlessAllIsInOrder() {
        assertThat(proxied()).isEqualTo("NoIngress");
        simulation.policies.add("{metadata: {name: deny}, spec: {podSelector: {}, policyTypes: [Ingress]}}");
        simulation
                .pass("31s")
                .objects
                .put(
                        "ingresses",
                        "{metadata: {namespace: shop, name: door}, spec: {defaultBackend: {service: {name: web}}}}");
        assertThat(proxied()).isEqualTo("NetworkPolicy");
        simulation.mode = "DryRun";
        assertThat(proxied()).isEqualTo("DryRun");
        assertThat(simulation.api.made.isEmpty()).isTrue();
        simulation.mayProxy = false;
        simulation.restart();
        assertThat(proxied()).isEqualTo("NotAllowed");
    }

    @Test
    void coverageIsWhatEveryWakerVouchesForSinceTheIngressLedThere() {
        Instant now = SimulatedNamespace.START.plusSeconds(100);
        Coverage none = Coverage.none("no agent");
        PodView pod = PodView.read(simulation.apps.get("web").pod(0, now));
        List<WakerActivity> heard = List.of(
                new WakerActivity(
                        pod,
                        now,
                        WakerReport.Activity.newBuilder().setKnownMillis(30_000).build()),
                new WakerActivity(
                        pod,
                        now.minusSeconds(5),
                        WakerReport.Activity.newBuilder()
                                .setKnownMillis(900_000)
                                .build()));
        ProxyDetection pending =
                new ProxyDetection(List.of(ServiceView.read(simulation.service("web"))), null, null, false);
        ProxyDetection diverted = new ProxyDetection(pending.services(), null, SimulatedNamespace.START, false);
        assertThat(diverted.vouch(heard, "", none))
                .isEqualTo(new Coverage("", now.minusSeconds(30), now.minusSeconds(6), Instant.MAX));
        assertThat(diverted.vouch(List.of(), "", none).doubt()).isNotEmpty();
        assertThat(pending.vouch(heard, "", none).doubt()).isNotEmpty();
    }
}

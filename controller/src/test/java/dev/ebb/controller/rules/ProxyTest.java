package dev.ebb.controller.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.controller.use.Coverage;
import dev.ebb.v1.WakerReport;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProxyTest {
    private static final Door DOOR = Door.read(Stage.tree("""
            {metadata: {namespace: shop, name: door}, spec: {defaultBackend: {service: {name: api}}, rules: [
              {host: a}, {http: {paths: [{backend: {resource: {name: bucket}}}, {backend: {service: {name: web-ebb-proxy}}}]}}]}}"""));

    private final Stage stage = Stage.shop();

    ProxyTest() {
        stage.spec = "detection: Proxy, workloads: [{kind: Deployment, name: web}]";
    }

    private String proxied() {
        return stage.pass("31s").condition("Proxied").reason();
    }

    @Test
    void anIngressItselfSaysHowToPutItBack() {
        String pointer = "/spec/rules/1/http/paths/1/backend/service/name";
        assertThat(DOOR.services()).containsExactlyInAnyOrder("api", "web");
        assertThat(DOOR.renaming(Door::original))
                .containsExactly(
                        Map.of("op", "test", "path", pointer, "value", "web-ebb-proxy"),
                        Map.of("op", "replace", "path", pointer, "value", "web"));
    }

    @Test
    void theIngressIsLeftAloneUnlessAllIsInOrder() {
        assertThat(proxied()).isEqualTo("NoIngress");
        stage.policies.add("{metadata: {name: deny}, spec: {podSelector: {}, policyTypes: [Ingress]}}");
        stage.pass("31s")
                .objects
                .put(
                        "ingresses",
                        "{metadata: {namespace: shop, name: door}, spec: {defaultBackend: {service: {name: web}}}}");
        assertThat(proxied()).isEqualTo("NetworkPolicy");
        stage.mode = "DryRun";
        assertThat(proxied()).isEqualTo("DryRun");
        assertThat(stage.api.made.isEmpty()).isTrue();
        stage.mayProxy = false;
        stage.restart();
        assertThat(proxied()).isEqualTo("NotAllowed");
    }

    @Test
    void coverageIsWhatEveryWakerVouchesForSinceTheIngressLedThere() {
        Instant now = Stage.START.plusSeconds(100);
        Coverage none = Coverage.none("no agent");
        Replica pod = Replica.read(stage.apps.get("web").pod(0, now));
        List<Wakers.Heard> heard = List.of(
                new Wakers.Heard(
                        pod,
                        now,
                        WakerReport.Activity.newBuilder().setKnownMillis(30_000).build()),
                new Wakers.Heard(
                        pod,
                        now.minusSeconds(5),
                        WakerReport.Activity.newBuilder()
                                .setKnownMillis(900_000)
                                .build()));
        Proxy pending = new Proxy(List.of(Exposure.read(stage.service("web"))), null, null, false);
        Proxy diverted = new Proxy(pending.services(), null, Stage.START, false);
        assertThat(diverted.vouch(heard, "", none))
                .isEqualTo(new Coverage("", now.minusSeconds(30), now.minusSeconds(6), Instant.MAX));
        assertThat(diverted.vouch(List.of(), "", none).doubt()).isNotEmpty();
        assertThat(pending.vouch(heard, "", none).doubt()).isNotEmpty();
    }
}

package dev.ebb.controller.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.controller.Usage;
import dev.ebb.v1.Peer;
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

    private Proxy proxy(boolean allowed, Door... doors) {
        return Proxy.of(stage.rule(), stage.situation(), List.of(doors), allowed);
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
        assertThat(proxy(true, DOOR).services()).map(Exposure::name).containsExactly("web");
        assertThat(proxy(false, DOOR).fault().word()).isEqualTo("NotAllowed");
        assertThat(proxy(true).fault().word()).isEqualTo("NoIngress");
        stage.policies.add("{metadata: {name: deny}, spec: {podSelector: {}, policyTypes: [Ingress]}}");
        assertThat(proxy(true, DOOR).fault().word()).isEqualTo("NetworkPolicy");
        stage.mode = "DryRun";
        assertThat(proxy(true, DOOR).fault().word()).isEqualTo("DryRun");
        assertThat(proxy(true, DOOR).isWanted()).isFalse();
    }

    @Test
    void coverageIsWhatEveryWakerVouchesForSinceTheIngressLedThere() {
        Instant now = Stage.START.plusSeconds(100);
        Usage none = new Usage("no agent", Instant.EPOCH, Instant.MAX, List.of(), List.of(), List.of());
        Replica pod = stage.holdings().pods().getFirst();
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
        Proxy pending = proxy(true, DOOR);
        Proxy diverted = new Proxy(pending.services(), null, Stage.START, false);
        Peer waker = WakerDeployment.peer("shop");

        assertThat(diverted.vouch(none, heard, "", waker))
                .extracting(Usage::doubt, Usage::coveredFrom, Usage::coveredTo)
                .containsExactly("", now.minusSeconds(30), now.minusSeconds(6));
        assertThat(diverted.vouch(none, List.of(), "", waker).doubt()).isNotEmpty();
        assertThat(pending.vouch(none, heard, "", waker).doubt()).isNotEmpty();
    }
}

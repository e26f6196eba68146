package dev.ebb.harness;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("cluster")
class LabIT {
    @RegisterExtension
    static final Lab lab = Lab.controlPlane();

    @Test
    void theApiServerIsReachedOverLoopbackAndKeepsItsDataAcrossAStop() {
        lab.apply("{apiVersion: v1, kind: Namespace, metadata: {name: kept}}");
        lab.stopApiServer();
        assertThat(namespaces().status()).isNotZero();

        lab.startApiServer();
        assertThat(namespaces().output()).contains("\"kept\"");
    }

    @Test
    void nobodyElseGetsTheLockWhileTheLabIsInUse() {
        assertThat(Run.of("flock", "-n", "-E", "75", Lab.STATE + ".lock", "true")
                        .status())
                .isEqualTo(75);
    }

    private static Run namespaces() {
        String kubectl = Lab.STATE.resolve("tools/bin/kubectl").toString();

        String config = "--kubeconfig=" + lab.kubeconfig();
        return Run.of(kubectl, config, "--request-timeout=3s", "get", "--raw", "/api/v1/namespaces");
    }
}

package dev.ebb.testbed.lab;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LabIT {
    @RegisterExtension
    static final Lab lab = Lab.controlPlane();

    @Test
    void theApiServerIsReachedOverLoopbackAndKeepsItsDataAcrossAStop() {
        lab.apply("{apiVersion: v1, kind: Namespace, metadata: {name: kept}}");
        lab.stopApiServer();
        assertThat(namespaces().status()).isNotZero();

        lab.startApiServer();
        assertThat(namespaces().output()).contains("namespace/kept");
    }

    @Test
    void nobodyElseGetsTheLockWhileTheLabIsInUse() {
        assertThat(Run.of("flock", "-n", "-E", "75", Lab.STATE + ".lock", "true")
                        .status())
                .isEqualTo(75);
    }

    private static Run namespaces() {
        String kubectl = Lab.STATE.resolve("tools/bin/kubectl").toString();
        String cache = "--cache-dir=" + Lab.STATE.resolve("run/cache");
        return Run.of(kubectl, cache, "--kubeconfig", lab.kubeconfig().toString(), "get", "namespaces", "-o", "name");
    }
}

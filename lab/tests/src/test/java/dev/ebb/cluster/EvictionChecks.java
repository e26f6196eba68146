package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import org.junit.jupiter.api.Test;

/** It cordons the nodes, so nothing else may run meanwhile. */
abstract class EvictionChecks extends Checks {
    EvictionChecks(Lab lab) {
        super(lab);
    }

    @Test
    void aWakerThatIsEvictedLosesNoCallEvenWhenItsSuccessorIsSlow() {
        Sleeper app = new Sleeper(cluster, "moved");
        app.deploy(app.server("web", App.WAIT)
                        .script("sleep 40; " + App.SERVE)
                        .service("type: NodePort")
                        .deployment())
                .sleep();
        String waker = app.kubectl("get", "pods", "-l", "app.kubernetes.io/name=ebb-waker", "-o", "name")
                .strip();
        String calls = """
                kubectl cordon node1 node2 >/dev/null; trap 'kubectl uncordon node1 node2 >/dev/null' EXIT
                kubectl create --raw /api/v1/namespaces/moved/pods/%s/eviction -f - >/dev/null \\
                  <<<'{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "%<s"}}'
                while ((SECONDS < 35)); do curl -fsS -m 5 -A kube-probe/1 %s; sleep 0.2; done
                curl -fsS -m 100 %<s & sleep 2; kubectl uncordon node1 node2 >/dev/null; wait $!
                """.formatted(waker.substring("pod/".length()), app.nodePort());

        assertThat(cluster.onHost("outside", calls)).isEqualTo("hello\n");
        eventually(() -> assertThat(app.kubectl("get", "pods", "-o", "name")).doesNotContain(waker));
        app.remove();
    }
}

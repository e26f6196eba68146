package dev.ebb.inventory.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.inventory.Program;
import dev.ebb.kube.json.Tree;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.dataformat.yaml.YAMLMapper;

class KnownProgramsTest {
    private static final String VOLUMES =
            "[{name: data, emptyDir: {}}, {name: tmp, emptyDir: {}}, {name: empty-dir, emptyDir: {}},"
                    + " {name: claim, persistentVolumeClaim: {claimName: c}}, {name: backup, persistentVolumeClaim: {claimName: b}},"
                    + " {name: short, ephemeral: {}}, {name: settings, configMap: {name: s}}, {name: site, emptyDir: {}}]";

    private static Program program(String container) {
        Tree pod = Tree.parse(new YAMLMapper()
                .readTree("spec: {volumes: %s, initContainers: [{volumeMounts: [{name: site}]}], containers: [{%s}]}"
                        .formatted(VOLUMES, container))
                .toString());
        return KnownPrograms.of(pod, pod.each("spec", "containers").findFirst().orElseThrow());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "image: 'redis:7'",
                "image: 'registry.example:5000/bitnami/postgresql@sha256:00', volumeMounts: [{name: short, mountPath: /bitnami/postgresql}]",
                "image: apps, command: [/usr/bin/redis-server], volumeMounts: [{name: data, mountPath: /data}]",
                "image: apps, command: [sh, -c, 'exec /usr/lib/postgresql/15/bin/postgres']",
                "image: ours, ports: [{containerPort: 27017}], volumeMounts: [{name: settings, mountPath: /opt/mongo}]",
                "image: mysql, volumeMounts: [{name: backup, mountPath: /backup}]",
                "image: mongo, volumeMounts: [{name: claim, mountPath: /exports}, {name: data, mountPath: /data/db}]",
                "image: postgres, volumeMounts: [{name: claim, mountPath: /seed, readOnly: true}]",
                "image: redis, args: [--save, ''], volumeMounts: [{name: claim, mountPath: /data}]",
                "image: our-wiki, volumeMounts: [{name: data, mountPath: /app/data}]"
            })
    void dataThatWouldGoWithItsPod(String container) {
        assertThat(program(container).kind()).isEqualTo(Program.Kind.EPHEMERAL_STORE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "image: postgres, volumeMounts: [{name: claim, mountPath: /var/lib/postgresql/data}, {name: tmp, mountPath: /tmp}]",
                "image: bitnami/redis, volumeMounts: [{name: claim, mountPath: /data}, {name: empty-dir, mountPath: /opt/bitnami/redis/etc}]",
                "image: redis, args: [--save, '', --appendonly, 'yes'], volumeMounts: [{name: claim, mountPath: /data}]",
                "image: nginx, volumeMounts: [{name: tmp, mountPath: /tmp}, {name: empty-dir, mountPath: /var/lib/nginx}]",
                "image: nginx, volumeMounts: [{name: site, mountPath: /data}]",
                "image: ours, volumeMounts: [{name: tmp, mountPath: /data}]",
                "image: ours, command: [sh, -c, 'until nc -z postgres 5432; do sleep 1; done; exec app --cache redis']",
                "image: bitnami/pgbouncer, ports: [{containerPort: 5432}]",
                "image: memcached",
                "image: redis-commander"
            })
    void lastingDataScratchSpaceAndClients(String container) {
        assertThat(program(container)).isEqualTo(Program.OTHER);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "image: cloudflare/cloudflared | TUNNEL | 0",
                "name: istio-proxy | MESH_PROXY | 0",
                "image: oliver006/redis_exporter | METRICS_EXPORTER | 0",
                "livenessProbe: {exec: {}, timeoutSeconds: 20}, readinessProbe: {exec: {}} | OTHER | 20"
            })
    void otherPrograms(String container, Program.Kind kind, int execProbeSeconds) {
        assertThat(program(container)).isEqualTo(new Program(kind, execProbeSeconds));
    }
}

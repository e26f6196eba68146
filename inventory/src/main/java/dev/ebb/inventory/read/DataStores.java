package dev.ebb.inventory.read;

import com.google.common.collect.Iterables;
import dev.ebb.kube.json.Tree;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Recognises a data store whose data would go with its pod. */
final class DataStores {
    /** Images and executables. Memcached and other pure caches are not among them. */
    private static final Pattern NAME = Pattern.compile("(redis|valkey|keydb|redis-stack)(-server|-cluster)?|dragonfly"
            + "|postgres(ql)?(-\\d+)?|postgis|pgvector|timescaledb(-ha)?|spilo-\\d+|cockroach|yugabyte|mysqld?(-server)?"
            + "|mariadbd?|percona(-server.*)?|mongod?|mongodb(-community-server)?|cassandra|scylla|couchdb|couchbase"
            + "|elasticsearch|opensearch|solr|meilisearch|typesense|qdrant|weaviate|neo4j|influxdb?|clickhouse(-server)?"
            + "|etcd|zookeeper|(cp-)?kafka|redpanda|rabbitmq(-server)?|activemq.*|minio|localstack|dynamodb-local"
            + "|azurite|sqlservr");

    /** In a script, where a bare "postgres" is more likely a host's name. */
    private static final Pattern COMMAND = Pattern.compile("\\b((redis|valkey|keydb|rabbitmq|clickhouse)-server"
            + "|bin/postgres|postgres -[Dck]|pg_ctl(cluster)?|initdb|mysqld(_safe)?|mariadbd|mongod|minio server"
            + "|kafka-server-start)\\b");

    private static final Set<String> PORTS = Set.of(
            "1433", "1521", "2181", "2379", "3306", "5432", "5672", "5984", "6379", "7687", "8086", "8123", "9042",
            "9092", "9200", "26257", "27017");

    /** These listen on a store's port, and keep nothing. */
    private static final Pattern PROXY = Pattern.compile("proxy|bouncer|pool|pgcat|mongos|router|envoy|socat|exporter");

    /** Redis with no snapshots writes nothing to a volume, unless it has an append-only file. */
    private static final Pattern NO_SNAPSHOTS = Pattern.compile("--save (''|\"\"| |$)");

    private static final List<String> EPHEMERAL_VOLUMES = List.of("emptyDir", "ephemeral");
    private static final List<String> READ_ONLY_VOLUMES =
            List.of("configMap", "secret", "projected", "downwardAPI", "image", "gitRepo");
    private static final Pattern SCRATCH = Pattern.compile(
            "(?<![a-z])(tmp|temp|scratch|cache|run|d?shm|logs?|conf(ig)?|etc|backups?|dumps?|init[a-z]*)(?![a-z])");
    private static final Pattern DATA_PATH = Pattern.compile(".*/(data|pgdata|db)/?");

    private record Mount(String volume, String path, boolean ephemeral) {
        boolean isScratch() {
            return SCRATCH.matcher(volume + " " + path).find();
        }

        boolean looksLikeData() {
            return !isScratch() && DATA_PATH.matcher(path).matches();
        }
    }

    private DataStores() {}

    static boolean losesData(Tree pod, Tree container) {
        List<Mount> mounts = writableMounts(pod, container);
        boolean lasting = mounts.stream().anyMatch(each -> !each.ephemeral && !each.isScratch());
        Stream<Mount> ephemeralData = mounts.stream().filter(each -> each.ephemeral && each.looksLikeData());
        String command = String.join(" ", Iterables.concat(container.texts("command"), container.texts("args")));
        if (!isStore(container, command)) {
            // Any program may keep a database in files. What an init container fills is made anew for each pod.
            return !lasting && ephemeralData.anyMatch(each -> !isFilledAtStart(pod, each.volume));
        }
        return !lasting
                || ephemeralData.findAny().isPresent()
                || (NO_SNAPSHOTS.matcher(command).find() && !command.contains("appendonly yes"));
    }

    private static boolean isStore(Tree container, String command) {
        String image = KnownPrograms.imageName(container);
        String executable = KnownPrograms.executable(container);
        return NAME.matcher(image).matches()
                || NAME.matcher(executable).matches()
                || COMMAND.matcher(command).find()
                || (container.each("ports").anyMatch(port -> PORTS.contains(port.text("containerPort")))
                        && !PROXY.matcher(String.join(" ", container.text("name"), image, executable))
                                .find());
    }

    private static List<Mount> writableMounts(Tree pod, Tree container) {
        return container
                .each("volumeMounts")
                .filter(mount -> !mount.is("readOnly"))
                .flatMap(mount -> pod.each("spec", "volumes")
                        .filter(volume -> volume.text("name").equals(mount.text("name")))
                        .filter(volume -> !isAny(volume, READ_ONLY_VOLUMES))
                        .map(volume -> new Mount(
                                mount.text("name"), mount.text("mountPath"), isAny(volume, EPHEMERAL_VOLUMES))))
                .toList();
    }

    private static boolean isAny(Tree volume, List<String> types) {
        return types.stream().anyMatch(type -> volume.at(type).exists());
    }

    private static boolean isFilledAtStart(Tree pod, String volume) {
        return pod.each("spec", "initContainers")
                .flatMap(container -> container.each("volumeMounts"))
                .anyMatch(mount -> mount.text("name").equals(volume));
    }
}

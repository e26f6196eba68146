package dev.ebb.cluster;

import java.nio.file.Path;

/** The real Redis and PostgreSQL, from the lab's own programs, and pods that have their clients. */
final class Servers {
    private static final String LIBRARIES = "/lib/x86_64-linux-gnu";

    private Servers() {}

    /** It keeps its data in an emptyDir. */
    static App redis(String name) {
        return withPrograms(name, "exec redis-server --protected-mode no --dir /data")
                .pod("volumes: [{name: data, emptyDir: {}}]")
                .container("""
                        volumeMounts: [{name: data, mountPath: /data}]
                        readinessProbe: {tcpSocket: {port: 6379}, periodSeconds: 2}
                        """)
                .service("ports: [{port: 6379}]");
    }

    /** It keeps its data on its node, and has no probe. */
    static App postgres(String name, String namespace) {
        return withPrograms(name, """
                echo postgres:x:70:70::/:/bin/sh >>/etc/passwd; echo postgres:x:70: >>/etc/group; chown 70 /data
                [ -d /data/pg ] || su postgres -c "$PROGRAMS/initdb -N -A trust -D /data/pg"
                echo 'host all all all trust' >/data/pg/pg_hba.conf
                exec su postgres -c "exec $PROGRAMS/postgres -D /data/pg -h '*'"
                """)
                .pod("volumes: [{name: data, hostPath: {path: /var/lib/postgres/%s, type: DirectoryOrCreate}}]"
                        .formatted(namespace))
                .container("volumeMounts: [{name: data, mountPath: /data}]")
                .service("ports: [{port: 5432}]");
    }

    static App withPrograms(String name, String script) {
        Path tools = Shared.TOOLS.getParent();
        return new App(name, "node2", script)
                .pod("""
                        volumes:
                          - {name: tools, hostPath: {path: '%s'}}
                          - {name: libraries, hostPath: {path: %s}}
                          - {name: loader, hostPath: {path: %s}}
                        """.formatted(tools, LIBRARIES, Shared.LOADER))
                .container("""
                        env: [{name: PROGRAMS, value: '%1$s/bin'}, {name: PATH, value: '/bin:%1$s/bin'}]
                        volumeMounts:
                          - {name: tools, mountPath: '%1$s', readOnly: true}
                          - {name: libraries, mountPath: %2$s, readOnly: true}
                          - {name: loader, mountPath: %3$s, readOnly: true}
                        """.formatted(tools, LIBRARIES, Shared.LOADER));
    }
}

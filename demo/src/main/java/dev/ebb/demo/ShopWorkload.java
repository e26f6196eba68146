package dev.ebb.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.UUID;

/** The shop's workloads, in the order in which a request passes through them. Each has one pod. */
enum ShopWorkload {
    GATEWAY("Deployment", 443),
    WEB("Deployment", 3000),
    API("Deployment", 8080),
    DB("StatefulSet", 5432),
    REPORTS("Deployment", 8080);

    final String kind;
    final int port;

    ShopWorkload(String kind, int port) {
        this.kind = kind;
        this.port = port;
    }

    String workload() {
        return name().toLowerCase(Locale.ROOT);
    }

    UUID podUid() {
        return UUID.nameUUIDFromBytes(workload().getBytes(UTF_8));
    }
}

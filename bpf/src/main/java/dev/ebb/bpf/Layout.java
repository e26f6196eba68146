package dev.ebb.bpf;

import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** The structs of {@code layout.h}. */
final class Layout {
    static final int SIDE_SERVER = 2;
    static final int IPPROTO_TCP = 6;
    static final ValueLayout.OfLong NETWORK_LONG = JAVA_LONG.withOrder(ByteOrder.BIG_ENDIAN);

    static final StructLayout ADDRESS =
            structLayout(MemoryLayout.sequenceLayout(4, JAVA_INT).withName("words"));

    static final StructLayout EDGE_KEY = structLayout(
            JAVA_LONG.withName("cgroup"),
            JAVA_LONG.withName("origin_cgroup"),
            ADDRESS.withName("client"),
            ADDRESS.withName("server"),
            JAVA_SHORT.withName("port"),
            JAVA_BYTE.withName("protocol"),
            JAVA_BYTE.withName("side"),
            JAVA_SHORT.withName("client_port"),
            JAVA_SHORT.withName("kubelet"),
            JAVA_INT.withName("netns"),
            JAVA_INT.withName("origin_netns"));

    static final StructLayout EDGE = structLayout(
            JAVA_INT.withName("generation"),
            JAVA_INT.withName("live"),
            JAVA_LONG.withName("last_seen_ns"),
            JAVA_LONG.withName("bytes_to_server"),
            JAVA_LONG.withName("bytes_to_client"),
            JAVA_LONG.withName("connections"),
            JAVA_LONG.withName("failed"),
            JAVA_LONG.withName("adopted"),
            JAVA_LONG.withName("closed"),
            JAVA_LONG.withName("first_seen_ns"),
            JAVA_LONG.withName("first_fingerprint"),
            JAVA_LONG.withName("last_fingerprint"),
            JAVA_LONG.withName("unused"),
            EDGE_KEY.withName("key"));

    static final StructLayout LOSSES =
            structLayout(JAVA_LONG.withName("folded"), JAVA_LONG.withName("lost"), JAVA_LONG.withName("dns_answers"));

    static final StructLayout SETTINGS = structLayout(
            JAVA_LONG.withName("loaded_ns"),
            JAVA_LONG.withName("cgroup_without_release"),
            JAVA_LONG.withName("copies_dns_answers"),
            JAVA_LONG.withName("lacks_coarse_clock"),
            JAVA_LONG.withName("lacks_netns_in_sockops"));

    static final StructLayout DNS_ANSWER = structLayout(
            JAVA_LONG.withName("cgroup"),
            ADDRESS.withName("client"),
            JAVA_INT.withName("netns"),
            JAVA_SHORT.withName("length"),
            JAVA_SHORT.withName("protocol"));

    private Layout() {}

    static long offset(StructLayout struct, String field) {
        return struct.byteOffset(MemoryLayout.PathElement.groupElement(field));
    }
}

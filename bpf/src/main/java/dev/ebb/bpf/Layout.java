package dev.ebb.bpf;

import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.StructLayout;

/** The structs of {@code layout.h}. */
final class Layout {
    static final int SIDE_SERVER = 2;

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
            JAVA_INT.withName("kubelet"));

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
            EDGE_KEY.withName("key"));

    static final StructLayout LOSSES = structLayout(JAVA_LONG.withName("folded"), JAVA_LONG.withName("lost"));

    private Layout() {}

    static long offset(StructLayout struct, String field) {
        return struct.byteOffset(MemoryLayout.PathElement.groupElement(field));
    }
}

package dev.ebb.bpf;

import java.nio.ByteBuffer;

/**
 * The payload of a packet that a client's socket got from port 53.
 *
 * @param cgroup the socket's, as in an {@link EdgeKey}; so too {@code netns} and the client's address
 */
public record DnsAnswer(long cgroup, int netns, long clientHigh, long clientLow, boolean tcp, ByteBuffer payload) {}

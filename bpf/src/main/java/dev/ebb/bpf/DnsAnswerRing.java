package dev.ebb.bpf;

import static dev.ebb.bpf.Layout.DNS_ANSWER;
import static dev.ebb.bpf.Layout.NETWORK_LONG;
import static dev.ebb.bpf.Layout.offset;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import me.bechberger.ebpf.bpf.raw.Lib;
import me.bechberger.ebpf.bpf.raw.ring_buffer_sample_fn;

/** The reader's side of {@code dns.h}. */
final class DnsAnswerRing implements AutoCloseable {
    private static final String MAP = "dns_answers";

    /** Room for 7,000 answers of the usual size between two reads. */
    private static final int BYTES = 2 << 20;

    /** A flood refills the ring while it is read. */
    private static final int MAX_AT_ONCE = BYTES / 256;

    private static final long CGROUP = offset(DNS_ANSWER, "cgroup");
    private static final long CLIENT = offset(DNS_ANSWER, "client");
    private static final long NETNS = offset(DNS_ANSWER, "netns");
    private static final long LENGTH = offset(DNS_ANSWER, "length");
    private static final long PROTOCOL = offset(DNS_ANSWER, "protocol");

    private final MemorySegment ring;
    private List<DnsAnswer> answers = new ArrayList<>();

    /** Sizes the map of an object that is not loaded yet. */
    static void size(BpfObject object) {
        object.resize(MAP, BYTES);
    }

    DnsAnswerRing(BpfObject object, Arena arena) {
        MemorySegment callback =
                ring_buffer_sample_fn.allocate((_, record, size) -> add(record.reinterpret(size)), arena);
        ring = Lib.ring_buffer__new(object.descriptor(MAP), callback, MemorySegment.NULL, MemorySegment.NULL);
        if (ring.equals(MemorySegment.NULL)) {
            throw new ProbeFailure(
                    "the probe's buffer for DNS answers could not be mapped into memory: allow the agent to write BPF maps in its SELinux policy, or leave out --dns-names");
        }
    }

    private int add(MemorySegment record) {

        int length = Short.toUnsignedInt(record.get(JAVA_SHORT, LENGTH));
        answers.add(new DnsAnswer(
                record.get(JAVA_LONG, CGROUP),
                record.get(JAVA_INT, NETNS),
                record.get(NETWORK_LONG, CLIENT),
                record.get(NETWORK_LONG, CLIENT + Long.BYTES),
                record.get(JAVA_SHORT, PROTOCOL) == Layout.IPPROTO_TCP,
                ByteBuffer.wrap(record.asSlice(DNS_ANSWER.byteSize(), length).toArray(JAVA_BYTE))));
        return answers.size() < MAX_AT_ONCE ? 0 : -1;
    }

    /** Those that have come since the last call. */
    List<DnsAnswer> take() {
        Lib.ring_buffer__consume(ring);
        List<DnsAnswer> taken = answers;
        answers = new ArrayList<>();
        return taken;
    }

    @Override
    public void close() {
        Lib.ring_buffer__free(ring);
    }
}

package dev.ebb.bpf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ebb.bpf.Watched.Totals;
import dev.ebb.harness.NeedsKernel;
import dev.ebb.testbed.Host;
import dev.ebb.testbed.Testbed;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ways of opening a connection that Java's sockets don't offer. Go's listeners use MPTCP by default. */
@NeedsKernel
class SocketOptionsTest {
    @ParameterizedTest
    @ValueSource(strings = {"mptcp-listener", "mptcp", "defer-accept", "fast-open", "ip-options", "syncookies"})
    void bothSidesAreExact(String variant) throws Exception {
        assumeTrue(
                !variant.startsWith("mptcp") || Files.exists(Path.of("/proc/sys/net/mptcp")),
                "this kernel has no MPTCP");
        try (Testbed testbed = Testbed.create();
                Watched watched = new Watched(testbed)) {
            Host host = testbed.host("host");
            host.run(
                    "sysctl",
                    "net.ipv4.tcp_fastopen=3",
                    "net.ipv4.tcp_syncookies=" + (variant.equals("syncookies") ? 2 : 1));
            Process calls =
                    host.java(Calls.class, variant).redirectErrorStream(true).start();
            String output = new String(calls.getInputStream().readAllBytes(), UTF_8);
            assertThat(calls.waitFor()).as(output).isZero();
            InetAddress loopback = InetAddress.ofLiteral("127.0.0.1");
            watched.awaitExactly(Watched.bothSides("tcp", loopback, loopback, 80, new Totals(20, 0, 0, 200, 400)));
        }
    }

    /** Plays both ends of twenty calls to 127.0.0.1:80, through libc. */
    static final class Calls {
        private static final int IPPROTO_MPTCP = 262;
        private static final int MSG_FASTOPEN = 0x20000000;

        private Calls() {}

        public static void main(String[] arguments) throws Throwable {
            String variant = arguments[0];
            Arena arena = Arena.global();
            long address = arena.allocateFrom(
                            ValueLayout.JAVA_BYTE, Arrays.copyOf(new byte[] {2, 0, 0, 80, 127, 0, 0, 1}, 16))
                    .address();
            long five = arena.allocateFrom(ValueLayout.JAVA_INT, 5).address();
            long noOperations =
                    arena.allocateFrom(ValueLayout.JAVA_INT, 0x01010101).address();
            long buffer = arena.allocate(64).address();

            long listener = libc("socket", 2, 1, variant.startsWith("mptcp") ? IPPROTO_MPTCP : 0);
            if (variant.equals("defer-accept") || variant.equals("fast-open")) {
                libc("setsockopt", listener, 6, variant.equals("fast-open") ? 23 : 9, five, 4);
            }
            libc("bind", listener, address, 16);
            libc("listen", listener, 5);
            for (int call = 0; call < 20; call++) {
                long client = libc("socket", 2, 1, variant.equals("mptcp") ? IPPROTO_MPTCP : 0);
                if (variant.equals("ip-options")) {
                    libc("setsockopt", client, 0, 4, noOperations, 4);
                }
                if (variant.equals("fast-open")) {
                    libc("sendto", client, buffer, 10, MSG_FASTOPEN, address, 16);
                } else {
                    libc("connect", client, address, 16);
                    libc("write", client, buffer, 10);
                }
                long server = libc("accept", listener, 0, 0);
                libc("read", server, buffer, 64);
                libc("write", server, buffer, 20);
                libc("close", server);
                libc("read", client, buffer, 64);
                libc("close", client);
            }
        }

        private static long libc(String name, long... arguments) throws Throwable {
            MemoryLayout[] types = new MemoryLayout[arguments.length];
            Arrays.fill(types, ValueLayout.JAVA_LONG);
            MemorySegment function = Linker.nativeLinker().defaultLookup().findOrThrow(name);
            int result = (int) Linker.nativeLinker()
                    .downcallHandle(function, FunctionDescriptor.of(ValueLayout.JAVA_INT, types))
                    .invokeWithArguments(Arrays.stream(arguments).boxed().toList());
            if (result < 0) {
                throw new IllegalStateException(name + " failed");
            }
            return result;
        }
    }
}

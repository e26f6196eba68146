package dev.ebb.bpf;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.NeedsKernel;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import me.bechberger.ebpf.bpf.raw.Lib;
import org.junit.jupiter.api.Test;

@NeedsKernel
class InstructionsTest {
    private static final Set<Integer> ATOMICS = Set.of(0xc3, 0xdb);

    /** The instruction's last word says what it does, and 0 is the plain add. Only a load links in the shared functions. */
    @Test
    void everyAtomicIsThePlainAddThatArm64HasOnAnyKernel() {
        Libbpf.load();
        List<Integer> operations = new ArrayList<>();
        try (BpfObject object = new BpfObject()) {
            Slots.size(object, 64);
            object.load(Machine.current());
            for (MemorySegment program : object.programs()) {
                MemorySegment code =
                        Lib.bpf_program__insns(program).reinterpret(8 * Lib.bpf_program__insn_cnt(program));
                for (long at = 0; at < code.byteSize(); at += 8) {
                    if (ATOMICS.contains(Byte.toUnsignedInt(code.get(JAVA_BYTE, at)))) {
                        operations.add(code.get(JAVA_INT, at + 4));
                    }
                }
            }
        }

        assertThat(operations).isNotEmpty().containsOnly(0);
    }
}

package dev.ebb.bpf;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import me.bechberger.ebpf.bpf.raw.Lib;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares each struct in {@link Layout} with what clang made of it, as the object's BTF records. */
@EnabledOnOs(OS.LINUX)
class LayoutTest {
    private static final int BTF_KIND_STRUCT = 4;

    private record Member(String name, long offset, long size) {}

    static Stream<String> structs() {
        return Arrays.stream(Layout.class.getDeclaredFields())
                .filter(field -> field.getType() == StructLayout.class)
                .map(field -> field.getName());
    }

    @ParameterizedTest
    @MethodSource("structs")
    void javaSeesTheStructAsCDoes(String name) throws ReflectiveOperationException {
        StructLayout java = (StructLayout) Layout.class.getDeclaredField(name).get(null);
        List<Member> expected = new ArrayList<>();
        for (MemoryLayout member : java.memberLayouts()) {
            String field = member.name().orElseThrow();
            expected.add(new Member(field, Layout.offset(java, field), member.byteSize()));
        }

        Libbpf.load();
        try (BpfObject object = new BpfObject();
                Arena arena = Arena.ofConfined()) {
            MemorySegment btf = object.btf();
            int id =
                    Lib.btf__find_by_name_kind(btf, arena.allocateFrom(name.toLowerCase(Locale.ROOT)), BTF_KIND_STRUCT);
            assertThat(id).isPositive();
            // struct btf_type is {name, info, size}, and is followed by one {name, type, bit offset} for each member.
            MemorySegment type = Lib.btf__type_by_id(btf, id).reinterpret(Long.MAX_VALUE);
            List<Member> actual = new ArrayList<>();
            for (long i = 1; i <= (type.getAtIndex(JAVA_INT, 1) & 0xffff); i++) {
                actual.add(new Member(
                        Lib.btf__name_by_offset(btf, type.getAtIndex(JAVA_INT, 3 * i))
                                .getString(0),
                        type.getAtIndex(JAVA_INT, 3 * i + 2) / 8,
                        Lib.btf__resolve_size(btf, type.getAtIndex(JAVA_INT, 3 * i + 1))));
            }
            assertThat(actual).isEqualTo(expected);
            assertThat(Lib.btf__resolve_size(btf, id)).isEqualTo(java.byteSize());
        }
    }
}

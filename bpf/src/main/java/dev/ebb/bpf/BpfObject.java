package dev.ebb.bpf;

import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import me.bechberger.ebpf.bpf.raw.Lib;

/** The compiled probe in libbpf's hands. Its links are descriptors and never pinned, so they die with the process. */
final class BpfObject implements AutoCloseable {
    private static final int LOG_BYTES = 4 << 20;

    private final Arena arena = Arena.ofShared();
    private final MemorySegment object;
    private final Deque<Integer> links = new ArrayDeque<>();

    BpfObject() {
        MemorySegment image = arena.allocateFrom(JAVA_BYTE, image());
        object = Lib.bpf_object__open_mem(image, image.byteSize(), NULL);
        if (object.equals(NULL)) {
            arena.close();
            throw new ProbeFailure("libbpf can't read the probe: install libbpf 1.0 or newer, and build Ebb again");
        }
    }

    private static byte[] image() {
        try (InputStream in = BpfObject.class.getResourceAsStream("probe.bpf.o")) {
            if (in == null) {
                throw new ProbeFailure("this build has no probe: build Ebb on Linux, with clang and libbpf-dev");
            }
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    MemorySegment btf() {
        return Lib.bpf_object__btf(object);
    }

    void resize(String map, int entries) {
        if (Lib.bpf_map__set_max_entries(map(map), entries) != 0) {
            throw new IllegalStateException("the probe has no map " + map + ", or is loaded already");
        }
    }

    /** Sets the probe's read-only settings, before it is loaded. */
    void configure(MemorySegment settings) {
        if (Lib.bpf_map__set_initial_value(map(".rodata.settings"), settings, settings.byteSize()) != 0) {
            throw new IllegalStateException("the probe has no such settings, or is loaded already");
        }
    }

    int descriptor(String map) {
        return Lib.bpf_map__fd(map(map));
    }

    private MemorySegment map(String name) {
        return Lib.bpf_object__find_map_by_name(object, arena.allocateFrom(name));
    }

    void load(Machine machine) {
        try (Arena scratch = Arena.ofConfined()) {
            MemorySegment log = scratch.allocate(LOG_BYTES); // written only if a program is rejected
            for (MemorySegment program : programs()) {
                Lib.bpf_program__set_log_buf(program, log, LOG_BYTES);
            }
            int result = Lib.bpf_object__load(object);
            if (result < 0) {
                throw ProbeDiagnosis.ofLoad(-result, log.getString(0), machine);
            }
        }
    }

    /** Attaches a hook beside any that are there. A cgroup that has been removed needs none. */
    void attach(String name, Path cgroup) {
        int directory = Libc.open(cgroup);
        MemorySegment program = Lib.bpf_object__find_program_by_name(object, arena.allocateFrom("ebb_" + name));
        int type = Lib.bpf_program__expected_attach_type(program);
        int link = Lib.bpf_link_create(Lib.bpf_program__fd(program), directory, type, NULL);
        Lib.close(directory);
        if (link >= 0) {
            links.push(link);
        } else if (Files.exists(cgroup)) {
            throw directory < 0 ? CgroupRoot.unreadable(cgroup) : ProbeDiagnosis.ofAttach(-link, name, cgroup);
        }
    }

    List<MemorySegment> programs() {
        List<MemorySegment> programs = new ArrayList<>();
        for (MemorySegment program = Lib.bpf_object__next_program(object, NULL);
                !program.equals(NULL);
                program = Lib.bpf_object__next_program(object, program)) {
            programs.add(program);
        }
        return programs;
    }

    @Override
    public void close() {
        links.forEach(Lib::close);
        Lib.bpf_object__close(object);
        arena.close();
    }
}

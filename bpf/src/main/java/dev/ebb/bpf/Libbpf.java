package dev.ebb.bpf;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import me.bechberger.ebpf.bpf.raw.Lib;

/** Finds libbpf and hands it to {@code rawbpf}, which sees only what {@link System#load} has loaded. */
final class Libbpf {
    private static final String NAME = "libbpf.so.1";

    private Libbpf() {}

    /** Loads the library, if that was not done before, and returns its version. */
    static synchronized String load() {
        System.load(find().toString());
        Lib.libbpf_set_print(MemorySegment.NULL); // a failure is told in one line instead
        return Lib.libbpf_version_string().getString(0);
    }

    // System.load wants a path, so let the dynamic linker search, and see what it took.
    private static Path find() {
        try {
            SymbolLookup _ = SymbolLookup.libraryLookup(NAME, Arena.global());
        } catch (IllegalArgumentException e) {
            throw missing();
        }
        try (var mappings = Files.lines(Path.of("/proc/self/maps"))) {
            return mappings.filter(line -> line.contains("/libbpf.so"))
                    .map(line -> Path.of(line.substring(line.indexOf('/'))))
                    .findFirst()
                    .orElseThrow(Libbpf::missing);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ProbeFailure missing() {
        return new ProbeFailure(
                NAME + " could not be loaded: install libbpf 1.0 or newer (Debian and Ubuntu: libbpf1)");
    }
}

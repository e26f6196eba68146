package dev.ebb.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A running {@code ebb agent} or {@code ebb controller}, and what it holds. */
final class Daemon implements AutoCloseable {
    private static final Pattern LIVE_BYTES = Pattern.compile("(?m)^Total +\\d+ +(\\d+)");
    private static final Pattern MAPPING = Pattern.compile("(?ms)^([0-9a-f]+)-[0-9a-f]+ .*?^Anonymous: +(\\d+) kB");

    /** {@code BPF_MAP_TYPE_HASH}, {@code PERCPU_HASH}, {@code LRU_HASH} and {@code LRU_PERCPU_HASH}; arrays can't grow. */
    private static final Pattern HASH_MAP = Pattern.compile("(?ms)^map_type:\\s+(?:1|5|9|10)$.*^map_id:\\s+(\\d+)");

    /** The JVM puts a small heap below this, for compressed pointers, and Linux puts all else far above. */
    private static final long HEAP_END = 1L << 35;

    private final String name;
    private final Path work;
    private final Process process;
    private final Path proc;

    /** The JVM sizes itself as it does under a pod's memory limit. */
    Daemon(Path work, String memoryLimit, String name, String... arguments) throws IOException {
        this.name = name;
        this.work = work;
        List<String> command = new ArrayList<>(List.of(work + "/home/bin/ebb", name));
        command.addAll(List.of("--kubeconfig", work + "/pki/kubeconfig"));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(work.resolve(name + ".log").toFile());
        builder.environment().merge("JAVA_OPTS", "-XX:MaxRAM=" + memoryLimit, (given, own) -> own + " " + given);
        process = builder.start();
        proc = Path.of("/proc", String.valueOf(process.pid()));
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    }

    /** After a full collection. The histogram is kept, to show what grew. */
    long heapKib(int sample) {
        String histogram = jcmd("GC.class_histogram");
        Matcher total = LIVE_BYTES.matcher(histogram);
        if (!total.find()) {
            throw new IllegalStateException("the " + name + " gave no histogram: " + histogram);
        }
        try {
            Files.write(
                    work.resolve("%s-heap-%03d.txt".formatted(name, sample)),
                    histogram.lines().limit(100).toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Long.parseLong(total.group(1)) / 1024;
    }

    private String jcmd(String command) {
        return run(
                System.getProperty("java.home") + "/bin/jcmd",
                "-J-XX:TieredStopAtLevel=1",
                String.valueOf(process.pid()),
                command);
    }

    /**
     * Resident memory that is neither Java's heap nor a file, after the C library has given back what is free. The daemon has it do so
     * every 30 s, and a reading at another moment would mostly show the compiler's latest job.
     */
    long nativeKib() {
        var _ = jcmd("System.trim_native_heap");
        return MAPPING.matcher(read(proc.resolve("smaps")))
                .results()
                .filter(mapping -> Long.compareUnsigned(Long.parseUnsignedLong(mapping.group(1), 16), HEAP_END) > 0)
                .mapToLong(mapping -> Long.parseLong(mapping.group(2)))
                .sum();
    }

    long descriptors() {
        return descriptorFiles().size();
    }

    /** In all of its hash maps. */
    long kernelEntries() {
        return descriptorFiles().stream()
                .flatMap(file -> HASH_MAP.matcher(read(file)).results())
                .map(map -> map.group(1))
                .distinct()
                .map(id -> run("bpftool", "--json", "map", "dump", "id", id))
                .mapToLong(dump ->
                        Pattern.compile("\"key\":\\[").matcher(dump).results().count())
                .sum();
    }

    private List<Path> descriptorFiles() {
        try (Stream<Path> files = Files.list(proc.resolve("fdinfo"))) {
            return files.toList();
        } catch (IOException e) {
            throw new UncheckedIOException("the " + name + " has ended", e);
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (NoSuchFileException _) {
            return ""; // a descriptor that was closed meanwhile
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String run(String... command) {
        try {
            Process program =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(program.getInputStream().readAllBytes(), UTF_8);
            if (program.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(String.join(" ", command) + " failed: " + output);
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}

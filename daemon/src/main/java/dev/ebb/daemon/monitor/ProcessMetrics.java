package dev.ebb.daemon.monitor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.OptionalLong;

/** The two of Prometheus' usual process metrics that matter here, read without JMX, which would cost megabytes. */
final class ProcessMetrics implements Metrics {
    static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
    }

    @Override
    public void addTo(Scrape scrape) {
        scrape.counter("process_cpu_seconds", "CPU time used, in user and kernel mode.")
                .add(Scrape.seconds(cpuTime()));
        residentBytes()
                .ifPresent(bytes -> scrape.gauge("process_resident_memory_bytes", "Memory that is resident.")
                        .add(bytes));
    }

    private static OptionalLong residentBytes() {
        try {
            for (String line : Files.readAllLines(Path.of("/proc/self/status"), ISO_8859_1)) {
                if (line.startsWith("VmRSS:")) {
                    return OptionalLong.of(1024 * Long.parseLong(line.replaceAll("\\D", "")));
                }
            }
            return OptionalLong.empty();
        } catch (IOException notLinux) {
            return OptionalLong.empty();
        }
    }
}

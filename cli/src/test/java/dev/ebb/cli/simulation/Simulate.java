package dev.ebb.cli.simulation;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Run by scripts/simulate, with the number of schedules, the first seed, and a folder for the stores. */
final class Simulate {
    private static final int REPORT_EVERY = 100;

    private Simulate() {}

    static void main(String[] arguments) throws IOException {
        int schedules = Integer.parseInt(arguments[0]);
        int first = Integer.parseInt(arguments[1]);
        Multiset<String> counts = TreeMultiset.create();
        List<Integer> failed = new ArrayList<>();
        for (int done = 1; done <= schedules; done++) {
            int seed = first + done - 1;
            Path directory = Files.createDirectory(Path.of(arguments[2], "seed" + seed));
            try {
                counts.addAll(Simulation.run(seed, directory, schedules == 1 ? System.out::println : _ -> {}));
            } catch (AssertionError e) {
                failed.add(seed);
                System.out.println(e.getMessage());
                if (schedules == 1) {
                    e.getCause().printStackTrace(System.out);
                }
            }
            MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
            if (done % REPORT_EVERY == 0 || done == schedules) {
                long cpu = ProcessHandle.current()
                        .info()
                        .totalCpuDuration()
                        .orElseThrow()
                        .toSeconds();
                System.out.printf(
                        "seeds %d to %d: %d failed, in %d s of CPU, with %s%n",
                        first, seed, failed.size(), cpu, counts);
            }
        }
        if (!failed.isEmpty()) {
            System.out.println("failed: " + failed);
            System.exit(1);
        }
    }
}

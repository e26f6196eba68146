package dev.ebb.demo;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ebb.testbed.Tcpdump;
import dev.ebb.testbed.Testbed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Records the shop into a directory, for {@code scripts/record-shop}. */
final class Recorder {
    private Recorder() {}

    static void main(String[] arguments) throws IOException {
        Path directory = Path.of(arguments[0]);
        try (Testbed testbed = Testbed.create()) {
            Shop shop = new Shop(testbed);
            Pause sleep = limit -> {
                Uninterruptibles.sleepUninterruptibly(limit);
                return false;
            };
            // Only a capture on "any" shows which calls the node itself made. Headers are all that Ebb reads.
            try (Tcpdump _ = shop.node().tcpdump("any", directory.resolve(Recording.CAPTURE), "-s", "96", "tcp")) {
                DemoPace.play(Demo.DEFAULT_LENGTH, sleep, elapsed -> shop.beat(Scene.at(elapsed)));
            }
            String header = "# Recorded with " + Recording.CAPTURE + " by scripts/record-shop. The shop made "
                    + shop.made().text() + ".\n";
            Files.writeString(directory.resolve(Recording.CLUSTER_FILE), header + shop.clusterFile());
        }
    }
}

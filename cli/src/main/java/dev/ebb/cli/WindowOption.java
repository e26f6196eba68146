package dev.ebb.cli;

import dev.ebb.controller.Controller;
import dev.ebb.wire.Times;
import java.time.Duration;
import picocli.CommandLine.Option;

final class WindowOption {
    @Option(
            names = "--after",
            paramLabel = "DURATION",
            description = "A workload is idle after this long without use. Default: 15m.")
    private Duration after = Controller.DEFAULT_IDLE_AFTER;

    com.google.protobuf.Duration idleAfter() {
        return Times.proto(after);
    }
}

package dev.ebb.cli.options;

import dev.ebb.common.Times;
import dev.ebb.controller.request.RequestValidator;
import java.time.Duration;
import picocli.CommandLine.Option;

public final class WindowOption {
    @Option(
            names = "--after",
            paramLabel = "DURATION",
            description = "A workload is idle after this long without use. Default: 15m.")
    private Duration after = RequestValidator.DEFAULT_IDLE_AFTER;

    public com.google.protobuf.Duration idleAfter() {
        return Times.proto(after);
    }
}

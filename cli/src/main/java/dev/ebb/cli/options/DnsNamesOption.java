package dev.ebb.cli.options;

import picocli.CommandLine.Option;

/** Whether DNS answers are read. */
public final class DnsNamesOption {
    @Option(
            names = "--dns-names",
            description =
                    "Name outside servers by what their clients looked up. This reads the DNS answers that they get.")
    private boolean on;

    public boolean isOn() {
        return on;
    }
}

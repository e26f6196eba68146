package dev.ebb.cli.local;

import dev.ebb.daemon.StopSignal;
import dev.ebb.demo.Demo;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "demo", description = "Watch a small shop's map and idle timers on this machine, with no cluster.")
public final class DemoCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Option(names = "--for", paramLabel = "DURATION", description = "Keep the shop open this long. Default: 18s.")
    private Duration length = Demo.DEFAULT_LENGTH;

    @Override
    public void run() {
        // The agent's and the controller's routine messages would tear the picture.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.dev.ebb", "warn");
        Demo.run(length, command.commandLine().getOut(), command.commandLine().getErr(), StopSignal.onSignal()::await);
    }
}

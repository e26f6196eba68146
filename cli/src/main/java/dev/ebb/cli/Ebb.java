package dev.ebb.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.bpf.ProbeFailure;
import dev.ebb.cli.admin.AdmitAgentsCommand;
import dev.ebb.cli.admin.KeepAwakeCommand;
import dev.ebb.cli.admin.MigrateCommand;
import dev.ebb.cli.admin.RestoreCommand;
import dev.ebb.cli.admin.SleepCommand;
import dev.ebb.cli.admin.WakeCommand;
import dev.ebb.cli.connect.ConnectOptions;
import dev.ebb.cli.daemons.AgentCommand;
import dev.ebb.cli.daemons.ControllerCommand;
import dev.ebb.cli.daemons.WakerCommand;
import dev.ebb.cli.local.DemoCommand;
import dev.ebb.cli.local.DoctorCommand;
import dev.ebb.cli.local.NetworkPolicyCommand;
import dev.ebb.cli.local.ObserveCommand;
import dev.ebb.cli.local.ReplayCommand;
import dev.ebb.cli.options.Converters;
import dev.ebb.cli.options.EarlyProbe;
import dev.ebb.cli.options.EnvironmentDefaults;
import dev.ebb.cli.options.Version;
import dev.ebb.cli.query.AppsCommand;
import dev.ebb.cli.query.CostCommand;
import dev.ebb.cli.query.IdleCommand;
import dev.ebb.cli.query.MapCommand;
import dev.ebb.cli.query.NodesCommand;
import dev.ebb.cli.query.RecommendCommand;
import dev.ebb.cli.query.RulesCommand;
import dev.ebb.cli.query.SavingsCommand;
import dev.ebb.cli.query.StatusCommand;
import dev.ebb.cli.query.UsageCommand;
import dev.ebb.cli.query.WatchCommand;
import dev.ebb.cli.query.WhyCommand;
import dev.ebb.cli.ui.UiCommand;
import dev.ebb.common.Durations;
import dev.ebb.common.Printable;
import dev.ebb.daemon.HostAndPorts;
import dev.ebb.daemon.StopSignal;
import dev.ebb.wire.Failure;
import io.grpc.StatusRuntimeException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.slf4j.bridge.SLF4JBridgeHandler;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

@Command(
        name = "ebb",
        description = "Maps who talks to whom in Kubernetes, and finds the workloads that nobody uses.",
        footer = "%nEach option is also a variable: --max-edges is EBB_MAX_EDGES.",
        mixinStandardHelpOptions = true,
        versionProvider = Version.class,
        usageHelpAutoWidth = true,
        sortOptions = false,
        scope = ScopeType.INHERIT)
public final class Ebb {
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            ObserveCommand.class,
            ReplayCommand.class,
            MapCommand.class,
            IdleCommand.class,
            WhyCommand.class,
            AppsCommand.class,
            RecommendCommand.class,
            RulesCommand.class,
            UsageCommand.class,
            SavingsCommand.class,
            CostCommand.class,
            NodesCommand.class,
            SleepCommand.class,
            WakeCommand.class,
            KeepAwakeCommand.class,
            WatchCommand.class,
            NetworkPolicyCommand.class,
            UiCommand.class,
            RestoreCommand.class,
            MigrateCommand.class,
            AgentCommand.class,
            ControllerCommand.class,
            WakerCommand.class,
            AdmitAgentsCommand.class,
            StatusCommand.class,
            DoctorCommand.class,
            CompletionCommand.class);

    private Ebb() {}

    public static void main(String[] arguments) {
        EarlyProbe.attach(arguments);
        Thread.setDefaultUncaughtExceptionHandler(new OutOfMemory());
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
        // Not System.out, which hides a closed pipe from checkError().
        PrintWriter out = new PrintWriter(new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8));
        int status = commandLine(arguments).setOut(out).execute(arguments);
        out.flush();
        StopSignal.exit(status);
    }

    static CommandLine commandLine(String... arguments) {
        // Reading a command's options takes a while, so where one is named, the others are left out.
        List<Class<?>> named = COMMANDS.stream()
                .filter(type -> arguments.length > 0
                        && type.getAnnotation(Command.class).name().equals(arguments[0]))
                .toList();
        CommandLine root = new CommandLine(new Ebb());
        (named.isEmpty() ? COMMANDS : named).forEach(root::addSubcommand);
        return root.registerConverter(Duration.class, Converters.of(Durations::parse))
                .registerConverter(InetSocketAddress.class, Converters.of(HostAndPorts::parse))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setDefaultValueProvider(new EnvironmentDefaults(System.getenv()))
                .setParameterExceptionHandler(Ebb::wrongCall)
                .setExecutionExceptionHandler((e, command, _) -> failed(e, command));
    }

    private static int wrongCall(ParameterException e, String[] arguments) {
        CommandLine command = e.getCommandLine();
        if (arguments.length == 0) {
            command.usage(command.getErr());
        } else {
            command.getErr().println("ebb: " + Printable.printable(String.valueOf(e.getMessage())));
            UnmatchedArgumentException.printSuggestions(e, command.getErr());
            command.getErr().println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        }
        return CommandLine.ExitCode.USAGE;
    }

    private static int failed(Exception e, CommandLine command) throws Exception {
        String message = switch (e) {
            case Failure _, ProbeFailure _ -> String.valueOf(e.getMessage());
            case StatusRuntimeException call -> ConnectOptions.explain(call);
            default -> throw e;
        };
        command.getErr().println("ebb: " + Printable.printable(message));
        return CommandLine.ExitCode.SOFTWARE;
    }
}

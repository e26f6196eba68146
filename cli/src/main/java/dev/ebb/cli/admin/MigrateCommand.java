package dev.ebb.cli.admin;

import dev.ebb.cli.connect.KubeconfigOptions;
import dev.ebb.cli.options.NameOptions;
import dev.ebb.cli.query.QueryCommand;
import dev.ebb.common.Printable;
import dev.ebb.inventory.read.ObjectFiles;
import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.admin.migrate.ClusterObjects;
import dev.ebb.operator.admin.migrate.Migration;
import dev.ebb.wire.Failure;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "migrate",
        description = {
            "Print an Ebb rule for each AutoStoppingRule of ccm.harness.io/v1 whose targets exist and work.",
            "What is skipped or dropped is listed on stderr. It never changes or removes a rule."
        })
public final class MigrateCommand implements Runnable {
    enum Mode {
        DryRun,
        Enforce
    }

    @Spec
    private CommandSpec command;

    @Option(
            names = {"-f", "--filename"},
            paramLabel = "FILE",
            description = "Read the old rules from here; - is standard input. May be repeated. Default: the cluster's.")
    private List<Path> files = new ArrayList<>();

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAMESPACE",
            description = "Only the rules of this namespace, and those in files that name none. Default: all.")
    private String namespace = "";

    @Option(
            names = {"-A", "--all-namespaces"},
            description = "The rules of all namespaces, whatever --namespace says.")
    private boolean all;

    @Option(
            names = "--cluster",
            paramLabel = "FILE",
            description =
                    "Ask no cluster, but the output of 'kubectl get deploy,sts,svc,ing -A -o yaml'. May be repeated.")
    private List<Path> clusterFiles = new ArrayList<>();

    @Mixin
    private KubeconfigOptions kubeconfig;

    @Option(
            names = "--mode",
            paramLabel = "MODE",
            description = "DryRun (the default), or Enforce once the old tool no longer acts.")
    private Mode mode = Mode.DryRun;

    @Option(names = "--apply", description = "Create the rules, in place of printing them.")
    private boolean apply;

    @Override
    public void run() {
        namespace = all ? "" : namespace;
        if (!namespace.isEmpty() && !Installation.isNamespace(namespace)) {
            throw new ParameterException(command.commandLine(), "'" + namespace + "' is not the name of a namespace");
        }
        if (apply && !clusterFiles.isEmpty()) {
            throw new ParameterException(command.commandLine(), "--apply needs a cluster, so it takes no --cluster");
        }
        PrintWriter out = command.commandLine().getOut();
        ClusterObjects given =
                files.isEmpty() ? null : read(new ObjectFiles(files, "the file", "", NameOptions.warnings(command)));
        if (!clusterFiles.isEmpty()) {
            ObjectFiles cluster = new ObjectFiles(clusterFiles, "the cluster file", "", NameOptions.warnings(command));
            out.print(plan(given, read(cluster)).yaml(mode == Mode.Enforce));
            return;
        }
        try (ApiEndpoint client = kubeconfig.client()) {
            ApiTransport api = new ApiTransport(client, QueryCommand.ANSWER_LIMIT);
            Migration migration = plan(given, ClusterObjects.of(api));
            if (apply) {
                migration.apply(api, mode == Mode.Enforce, rule -> out.println(rule + " created"));
            } else {
                out.print(migration.yaml(mode == Mode.Enforce));
            }
        }
    }

    private String fallbackNamespace() {
        return namespace.isEmpty() ? "default" : namespace;
    }

    private ClusterObjects read(ObjectFiles objects) {
        return ClusterObjects.of(objects, fallbackNamespace());
    }

    private Migration plan(@Nullable ClusterObjects given, ClusterObjects cluster) {
        List<Tree> old = (given == null ? cluster : given).oldRules(namespace);
        // A cluster that has none left is a migration that is done, but such a file is a mistake.
        if (old.isEmpty() && given != null) {
            throw new Failure("there is no AutoStoppingRule of ccm.harness.io/v1 in those files"
                    + (namespace.isEmpty() ? "" : ", in the namespace " + namespace));
        }
        Migration migration = new Migration(old, cluster, fallbackNamespace());
        PrintWriter err = command.commandLine().getErr();
        migration.notes().forEach(note -> err.println("ebb: " + Printable.printable(note)));
        int held = mode == Mode.Enforce ? migration.disabled() : 0;
        err.println("ebb: old rules read: " + old.size() + "; new rules, in " + mode + " mode: "
                + (migration.size() - held) + (held == 0 ? "" : "; in DryRun mode: " + held));
        return migration;
    }
}

package dev.ebb.cli.admin;

import dev.ebb.api.rule.RuleName;
import dev.ebb.cli.connect.KubeconfigOptions;
import dev.ebb.cli.query.QueryCommand;
import dev.ebb.common.Printable;
import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.meta.Namespaces;
import dev.ebb.operator.admin.RuleAdmin;
import dev.ebb.operator.admin.RuleRequest;
import dev.ebb.wire.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that changes rules with the user's own credentials, and calls no controller. */
abstract class RuleCommand implements Runnable {
    /** So that a fleet starts its pods at a pace that the cluster can take. */
    private static final int AT_ONCE = 20;

    @Spec
    private CommandSpec command;

    @Mixin
    RuleChoice choice;

    @Mixin
    private KubeconfigOptions kubeconfig;

    @Override
    public final void run() {
        // A wrong call is told as one also where there is no cluster.
        choice.check();
        checkOptions();
        try (ApiEndpoint client = kubeconfig.client();
                ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE)) {
            RuleAdmin admin = new RuleAdmin(client);
            List<List<RuleName>> rounds = choice.find(
                    admin,
                    Objects.requireNonNullElse(client.namespace(), "default"),
                    name -> Namespaces.exists(new ApiTransport(client, QueryCommand.ANSWER_LIMIT), name)
                            .orElse(false));
            List<Failure> failures = new ArrayList<>();
            for (List<RuleName> round : rounds) {
                round.stream()
                        .map(name -> CompletableFuture.supplyAsync(() -> attempt(admin, name), threads))
                        .toList()
                        .forEach(each -> each.join().ifPresent(failures::add));
            }
            int all = rounds.stream().mapToInt(List::size).sum();
            if (!failures.isEmpty() && all == 1) {
                throw failures.getFirst();
            } else if (!failures.isEmpty()) {
                failures.forEach(each -> tell("ebb: " + each.getMessage()));
                throw new Failure("that failed for %d of %d rules".formatted(failures.size(), all));
            }
        }
    }

    private Optional<Failure> attempt(RuleAdmin admin, RuleName name) {
        try {
            command.commandLine().getOut().println(steer(admin, name));
            command.commandLine().getOut().flush();
            return Optional.empty();
        } catch (Failure e) {
            return Optional.of(e);
        }
    }

    void checkOptions() {}

    /** Returns the result, in a line. */
    abstract String steer(RuleAdmin admin, RuleName name);

    final void tell(String line) {
        command.commandLine().getErr().println(Printable.printable(line));
        command.commandLine().getErr().flush();
    }

    final void warnUnheeded(RuleName name) {
        tell("ebb: " + name + " has no status yet: " + RuleRequest.UNHEEDED);
    }
}

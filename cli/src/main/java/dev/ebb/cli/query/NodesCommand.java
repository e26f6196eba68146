package dev.ebb.cli.query;

import dev.ebb.cli.connect.ControllerConnection;
import dev.ebb.cli.options.MachineTypesFile;
import dev.ebb.cli.options.Target;
import dev.ebb.controller.cost.CostAnswers;
import dev.ebb.v1.CostServiceGrpc;
import dev.ebb.v1.GetNodesRequest;
import dev.ebb.v1.GetNodesResponse;
import dev.ebb.v1.MachineType;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "nodes",
        description = "Show how many nodes each pool needs, which could go, and what holds the others.",
        footer = "%nNAME is a node pool's.")
public final class NodesCommand extends PeriodCommand<GetNodesResponse> {
    @Option(
            names = "--machine-types",
            paramLabel = "FILE",
            description =
                    "Recommend the cheapest of these: CSV with the columns name, cpu, memory and price, and optionally gpu and pods.")
    private @Nullable Path machineTypes;

    private List<MachineType> types = List.of();

    @Override
    void checkOptions() {
        super.checkOptions();
        if (output.namespaces.isTyped() || !output.filter().getSelector().isEmpty()) {
            throw wrongCall("nodes are shared by all workloads, so they take neither -n nor -l");
        }
        types = machineTypes == null ? List.of() : new MachineTypesFile(machineTypes).read();
    }

    @Override
    Target complete(Target given, ControllerConnection connection) {
        return new Target("", "", given.name());
    }

    @Override
    GetNodesResponse answer(List<Query> queries) {
        return addedUp(queries, this::ask, CostAnswers::sumNodes);
    }

    private GetNodesResponse ask(Query query) {
        GetNodesResponse all = query.stub(CostServiceGrpc::newBlockingStub)
                .getNodes(GetNodesRequest.newBuilder()
                        .setPeriod(period())
                        .setPrices(prices.prices())
                        .addAllMachineTypes(types)
                        .build());
        String pool = query.target().name();
        if (pool.isEmpty()) {
            return all;
        }
        GetNodesResponse.Builder one = GetNodesResponse.newBuilder().setBasis(all.getBasis());
        all.getPoolsList().stream()
                .filter(each -> each.getName().equals(pool))
                .forEach(each -> one.addPools(each)
                        .setTotal(
                                each.toBuilder().clearName().clearNearlyEmpty().clearCheapest()));
        return one.build();
    }

    @Override
    void show(GetNodesResponse answer, PrintWriter out) {
        views().nodes(answer, !types.isEmpty(), out);
    }
}

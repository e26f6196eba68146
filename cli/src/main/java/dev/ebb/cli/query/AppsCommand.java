package dev.ebb.cli.query;

import com.google.common.collect.Iterables;
import dev.ebb.cli.options.WindowOption;
import dev.ebb.cli.views.ApplicationViews;
import dev.ebb.v1.ApplicationServiceGrpc;
import dev.ebb.v1.GetApplicationsRequest;
import dev.ebb.v1.GetApplicationsResponse;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "apps",
        description = "Show how workloads group into applications, whether each is in use, and which are shared.")
public final class AppsCommand extends AnswerCommand<GetApplicationsResponse> {
    @Mixin
    private WindowOption window;

    @Override
    GetApplicationsResponse answer(List<Query> queries) {
        Query query = queries.getFirst();
        GetApplicationsResponse all = query.stub(ApplicationServiceGrpc::newBlockingStub)
                .getApplications(GetApplicationsRequest.newBuilder()
                        .setFilter(query.groupFilter())
                        .setIdleAfter(window.idleAfter())
                        .build());
        return all.toBuilder()
                .clearApplications()
                .clearShared()
                .addAllApplications(Iterables.filter(
                        all.getApplicationsList(), each -> query.selects(each.getName(), each.getWorkloadsList())))
                .addAllShared(
                        Iterables.filter(all.getSharedList(), each -> query.selects("", List.of(each.getWorkload()))))
                .build();
    }

    @Override
    void show(GetApplicationsResponse answer, PrintWriter out) {
        ApplicationViews.applications(answer, output.isWide(), out);
    }
}

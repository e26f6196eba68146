package dev.ebb.cli.query;

import dev.ebb.cli.views.ApplicationViews;
import dev.ebb.v1.GetApplicationsRequest;
import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import picocli.CommandLine.Command;

@Command(name = "apps", description = "Show how workloads group into applications, and which are shared.")
public final class AppsCommand extends FilteredQueryCommand {
    @Override
    void ask(MapServiceBlockingStub controller) {
        GetApplicationsRequest request =
                GetApplicationsRequest.newBuilder().setFilter(output.filter()).build();
        output.print(applications(controller.getChannel()).getApplications(request), ApplicationViews::applications);
    }
}

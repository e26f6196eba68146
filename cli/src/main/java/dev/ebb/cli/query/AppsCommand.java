package dev.ebb.cli.query;

import dev.ebb.cli.options.WindowOption;
import dev.ebb.cli.views.ApplicationViews;
import dev.ebb.v1.GetApplicationsRequest;
import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "apps",
        description = "Show how workloads group into applications, whether each is in use, and which are shared.")
public final class AppsCommand extends FilteredQueryCommand {
    @Mixin
    private WindowOption window;

    @Override
    void ask(MapServiceBlockingStub controller) {
        GetApplicationsRequest request = GetApplicationsRequest.newBuilder()
                .setFilter(output.filter())
                .setIdleAfter(window.idleAfter())
                .build();
        output.print(applications(controller.getChannel()).getApplications(request), ApplicationViews::applications);
    }
}

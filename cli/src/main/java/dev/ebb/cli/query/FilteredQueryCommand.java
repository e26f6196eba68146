package dev.ebb.cli.query;

import dev.ebb.cli.options.OutputOptions;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import io.grpc.Channel;
import picocli.CommandLine.Mixin;

/** A question about whatever a filter selects. */
public abstract class FilteredQueryCommand extends QueryCommand {
    @Mixin
    OutputOptions output;

    @Override
    final String namespace() {
        return output.filter().getNamespace();
    }

    @Override
    final void confine(String namespace) {
        output.confine(namespace);
    }

    @Override
    final void askOver(Channel channel) {
        ask(MapServiceGrpc.newBlockingStub(channel));
    }

    abstract void ask(MapServiceBlockingStub controller);
}

package dev.ebb.cli.query;

import dev.ebb.cli.options.FormatOption;
import dev.ebb.cli.options.WindowOption;
import dev.ebb.cli.views.ApplicationViews;
import dev.ebb.common.Peers;
import dev.ebb.v1.GetExplanationRequest;
import dev.ebb.v1.Peer;
import io.grpc.Channel;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

@Command(name = "why", description = "Show who keeps a workload awake, what was not counted, and what was not seen.")
public final class WhyCommand extends QueryCommand {
    @Parameters(
            paramLabel = "NAMESPACE/WORKLOAD",
            converter = Workload.class,
            description = "Or NAMESPACE/KIND/WORKLOAD, if two have one name.")
    private @Nullable Peer workload;

    @Mixin
    private WindowOption window;

    @Mixin
    private FormatOption output;

    @Override
    String namespace() {
        return Objects.requireNonNull(workload).getNamespace();
    }

    @Override
    void askOver(Channel channel) {
        GetExplanationRequest request = GetExplanationRequest.newBuilder()
                .setWorkload(Objects.requireNonNull(workload))
                .setIdleAfter(window.idleAfter())
                .build();
        output.print(applications(channel).getExplanation(request), ApplicationViews::explanation);
    }

    static final class Workload implements ITypeConverter<Peer> {
        @Override
        public Peer convert(String text) {
            if (!text.matches("[^/]+/([^/]+/)?[^/]+")) {
                throw new TypeConversionException("'" + text + "' is not NAMESPACE/WORKLOAD, such as shop/web");
            }
            String[] parts = text.split("/", -1);
            return Peers.of("", parts.length == 3 ? parts[1] : "", parts[0], parts[parts.length - 1]);
        }
    }
}

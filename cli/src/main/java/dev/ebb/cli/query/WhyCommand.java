package dev.ebb.cli.query;

import dev.ebb.cli.options.FormatOption;
import dev.ebb.cli.options.WindowOption;
import dev.ebb.cli.views.ApplicationViews;
import dev.ebb.cli.views.DiagnosisViews;
import dev.ebb.common.Peers;
import dev.ebb.v1.GetDiagnosesRequest;
import dev.ebb.v1.GetDiagnosesResponse;
import dev.ebb.v1.GetExplanationRequest;
import dev.ebb.v1.GetExplanationResponse;
import dev.ebb.v1.Peer;
import io.grpc.Channel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "why",
        description =
                "Show all that keeps a namespace, a rule, an application or a workload awake, and the patch that cures it.")
public final class WhyCommand extends QueryCommand {
    @Parameters(
            paramLabel = "NAMESPACE[/NAME]",
            converter = Subject.class,
            description =
                    "A name is a workload's, or else a rule's or an application's. NAMESPACE/KIND/NAME says which, with rule, application or a workload's kind.")
    private @Nullable Peer subject;

    @Mixin
    private WindowOption window;

    @Mixin
    private FormatOption output;

    @Override
    String namespace() {
        return Objects.requireNonNull(subject).getNamespace();
    }

    @Override
    void askOver(Channel channel) {
        Peer asked = Objects.requireNonNull(subject);
        String kind = asked.getKind().toLowerCase(Locale.ROOT);
        boolean rule = kind.matches("rule|autostoppingrule");
        boolean application = kind.matches("app|application");
        if (asked.getName().isEmpty() || rule || application) {
            diagnose(channel, application ? "" : asked.getName(), rule ? "" : asked.getName());
            return;
        }
        GetExplanationResponse answer;
        try {
            answer = applications(channel)
                    .getExplanation(GetExplanationRequest.newBuilder()
                            .setWorkload(asked)
                            .setIdleAfter(window.idleAfter())
                            .build());
        } catch (StatusRuntimeException noWorkload) {
            if (!kind.isEmpty() || noWorkload.getStatus().getCode() != Status.Code.NOT_FOUND) {
                throw noWorkload;
            }
            try {
                diagnose(channel, asked.getName(), asked.getName());
                return;
            } catch (StatusRuntimeException e) {
                throw e.getStatus().getCode() == Status.Code.NOT_FOUND ? noWorkload : e;
            }
        }
        output.print(answer, (explanation, out) -> {
            ApplicationViews.explanation(explanation, out);
            if (!explanation.getApplication().isEmpty()) {
                out.println();
                DiagnosisViews.diagnoses(
                        diagnoses(channel, "", explanation.getApplication().split("/", 2)[1]), out);
            }
        });
    }

    private void diagnose(Channel channel, String rule, String application) {
        output.print(diagnoses(channel, rule, application), DiagnosisViews::diagnoses);
    }

    private GetDiagnosesResponse diagnoses(Channel channel, String rule, String application) {
        return applications(channel)
                .getDiagnoses(GetDiagnosesRequest.newBuilder()
                        .setNamespace(namespace())
                        .setRule(rule)
                        .setApplication(application)
                        .setIdleAfter(window.idleAfter())
                        .build());
    }

    static final class Subject implements ITypeConverter<Peer> {
        @Override
        public Peer convert(String text) {
            if (!text.matches("[^/]+(/[^/]+){0,2}")) {
                throw new TypeConversionException(
                        "'" + text + "' is not NAMESPACE or NAMESPACE/NAME, such as shop/web");
            }
            String[] parts = text.split("/", -1);
            return Peers.of(
                    "", parts.length == 3 ? parts[1] : "", parts[0], parts.length == 1 ? "" : parts[parts.length - 1]);
        }
    }
}

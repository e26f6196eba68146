package dev.ebb.cli.query;

import com.google.protobuf.Message;
import dev.ebb.cli.connect.ControllerConnection;
import dev.ebb.cli.options.Target;
import dev.ebb.cli.options.WindowOption;
import dev.ebb.cli.views.ApplicationViews;
import dev.ebb.cli.views.DiagnosisViews;
import dev.ebb.common.Peers;
import dev.ebb.v1.ApplicationServiceGrpc;
import dev.ebb.v1.GetApplicationsRequest;
import dev.ebb.v1.GetDiagnosesRequest;
import dev.ebb.v1.GetDiagnosesResponse;
import dev.ebb.v1.GetExplanationRequest;
import dev.ebb.v1.GetExplanationResponse;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "why",
        description =
                "Show all that keeps a namespace, a rule, an application or a workload awake, and the patch that cures it.",
        footer = "%nA word alone is a namespace, unless -n or -A is given. A kind may also be rule or app.")
public final class WhyCommand extends AnswerCommand<Message> {
    @Mixin
    private WindowOption window;

    /** Of the application of the workload that was last explained. */
    private Supplier<GetDiagnosesResponse> ofApplication = GetDiagnosesResponse::getDefaultInstance;

    /** A word alone is a namespace, unless an option says where to look. */
    @Override
    Target complete(Target given, ControllerConnection connection) {
        if (output.namespaces.isAll()
                || output.namespaces.isTyped()
                || (given.name().isEmpty() && isFiltered())) {
            return given;
        }
        return isOneWord()
                ? new Target(given.name(), "", "")
                : given.namespace().isEmpty() ? given.orIn(connection.contextNamespace()) : given;
    }

    private boolean isFiltered() {
        return !(output.filter().getSelector() + output.filter().getWorkload()).isEmpty();
    }

    @Override
    Message answer(List<Query> queries) {
        Query query = queries.getFirst();
        Target target = query.target();
        if (target.namespace().isEmpty() || isFiltered()) {
            return ofApplications(query);
        }
        if (target.name().isEmpty() || target.isRule() || target.isApplication()) {
            return diagnoses(
                    query,
                    target.namespace(),
                    target.isApplication() ? "" : target.name(),
                    target.isRule() ? "" : target.name());
        }
        try {
            GetExplanationResponse answer = query.stub(ApplicationServiceGrpc::newBlockingStub)
                    .getExplanation(GetExplanationRequest.newBuilder()
                            .setWorkload(Peers.of("", target.kind(), target.namespace(), target.name()))
                            .setIdleAfter(window.idleAfter())
                            .build());
            ofApplication = () -> diagnoses(
                    query, target.namespace(), "", answer.getApplication().split("/", 2)[1]);
            return answer;
        } catch (StatusRuntimeException noWorkload) {
            if (!target.kind().isEmpty() || noWorkload.getStatus().getCode() != Status.Code.NOT_FOUND) {
                throw noWorkload;
            }
            try {
                return diagnoses(query, target.namespace(), target.name(), target.name());
            } catch (StatusRuntimeException e) {
                throw e.getStatus().getCode() == Status.Code.NOT_FOUND ? noWorkload : e;
            }
        }
    }

    private GetDiagnosesResponse ofApplications(Query query) {
        return GetDiagnosesResponse.newBuilder()
                .addAllDiagnoses(query
                        .stub(ApplicationServiceGrpc::newBlockingStub)
                        .getApplications(GetApplicationsRequest.newBuilder()
                                .setFilter(query.groupFilter())
                                .build())
                        .getApplicationsList()
                        .stream()
                        .filter(each -> query.selects(each.getName(), each.getWorkloadsList()))
                        .flatMap(each ->
                                diagnoses(query, each.getNamespace(), "", each.getName()).getDiagnosesList().stream())
                        .collect(Collectors.toMap(
                                each -> List.of(each.getNamespace(), each.getHasRule(), each.getName()),
                                each -> each,
                                (first, _) -> first,
                                LinkedHashMap::new))
                        .values())
                .build();
    }

    private GetDiagnosesResponse diagnoses(Query query, String namespace, String rule, String application) {
        return query.stub(ApplicationServiceGrpc::newBlockingStub)
                .getDiagnoses(GetDiagnosesRequest.newBuilder()
                        .setNamespace(namespace)
                        .setRule(rule)
                        .setApplication(application)
                        .setIdleAfter(window.idleAfter())
                        .build());
    }

    @Override
    void show(Message answer, PrintWriter out) {
        if (answer instanceof GetExplanationResponse explanation) {
            ApplicationViews.explanation(explanation, out);
            if (!explanation.getApplication().isEmpty()) {
                out.println();
                DiagnosisViews.diagnoses(ofApplication.get(), out);
            }
        } else {
            DiagnosisViews.diagnoses((GetDiagnosesResponse) answer, out);
        }
    }
}

package dev.ebb.controller.grpc;

import dev.ebb.controller.ApplicationQueries;
import dev.ebb.controller.Controller;
import dev.ebb.controller.RuleSource;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.v1.ApplicationServiceGrpc;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetActivityRequest;
import dev.ebb.v1.GetActivityResponse;
import dev.ebb.v1.GetApplicationsRequest;
import dev.ebb.v1.GetApplicationsResponse;
import dev.ebb.v1.GetDiagnosesRequest;
import dev.ebb.v1.GetDiagnosesResponse;
import dev.ebb.v1.GetExplanationRequest;
import dev.ebb.v1.GetExplanationResponse;
import dev.ebb.v1.GetRecommendationsRequest;
import dev.ebb.v1.GetRecommendationsResponse;
import io.grpc.stub.StreamObserver;

final class ApplicationService extends ApplicationServiceGrpc.ApplicationServiceImplBase {
    private final ApplicationQueries applicationQueries;
    private final RuleSource rules;
    private final AccessPolicy access;

    ApplicationService(Controller controller, RuleSource rules, AccessPolicy access) {
        this.rules = rules;
        this.applicationQueries = controller.applicationQueries();
        this.access = access;
    }

    @Override
    public void getApplications(GetApplicationsRequest request, StreamObserver<GetApplicationsResponse> responses) {
        MapService.answer(
                access,
                request.getFilter().getNamespace(),
                responses,
                () -> applicationQueries.getApplications(request));
    }

    @Override
    public void getRecommendations(
            GetRecommendationsRequest request, StreamObserver<GetRecommendationsResponse> responses) {
        String namespace = request.getFilter().getNamespace();
        MapService.answer(
                access,
                namespace,
                responses,
                () -> applicationQueries.getRecommendations(
                        request,
                        RuleService.listed(rules)
                                .get(Filter.newBuilder().setNamespace(namespace).build())
                                .getRulesList()));
    }

    @Override
    public void getExplanation(GetExplanationRequest request, StreamObserver<GetExplanationResponse> responses) {
        MapService.answer(
                access,
                request.getWorkload().getNamespace(),
                responses,
                () -> applicationQueries.getExplanation(request));
    }

    @Override
    public void getDiagnoses(GetDiagnosesRequest request, StreamObserver<GetDiagnosesResponse> responses) {
        MapService.answer(
                access,
                request.getNamespace(),
                responses,
                () -> applicationQueries.getDiagnoses(
                        request, RuleService.listed(rules).in(request.getNamespace())));
    }

    @Override
    public void getActivity(GetActivityRequest request, StreamObserver<GetActivityResponse> responses) {
        MapService.answer(
                access, request.getFilter().getNamespace(), responses, () -> applicationQueries.getActivity(request));
    }
}

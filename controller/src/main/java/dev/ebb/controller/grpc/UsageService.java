package dev.ebb.controller.grpc;

import dev.ebb.controller.Controller;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.v1.GetUsageRequest;
import dev.ebb.v1.GetUsageResponse;
import dev.ebb.v1.UsageServiceGrpc;
import io.grpc.stub.StreamObserver;

final class UsageService extends UsageServiceGrpc.UsageServiceImplBase {
    private final Controller controller;
    private final AccessPolicy access;

    UsageService(Controller controller, AccessPolicy access) {
        this.controller = controller;
        this.access = access;
    }

    @Override
    public void getUsage(GetUsageRequest request, StreamObserver<GetUsageResponse> responses) {
        MapService.answer(access, request.getFilter().getNamespace(), responses, () -> controller.getUsage(request));
    }
}

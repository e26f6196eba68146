package dev.ebb.controller.grpc;

import dev.ebb.controller.Controller;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.controller.cost.CostReport;
import dev.ebb.controller.cost.NodeReport;
import dev.ebb.v1.CostServiceGrpc;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetCostsRequest;
import dev.ebb.v1.GetCostsResponse;
import dev.ebb.v1.GetNodesRequest;
import dev.ebb.v1.GetNodesResponse;
import dev.ebb.v1.GetSavingsRequest;
import dev.ebb.v1.GetSavingsResponse;
import dev.ebb.v1.Period;
import dev.ebb.v1.Prices;
import io.grpc.stub.StreamObserver;

final class CostService extends CostServiceGrpc.CostServiceImplBase {
    private final Controller controller;
    private final AccessPolicy access;

    CostService(Controller controller, AccessPolicy access) {
        this.controller = controller;
        this.access = access;
    }

    @Override
    public void getSavings(GetSavingsRequest request, StreamObserver<GetSavingsResponse> responses) {
        MapService.answer(
                access,
                request.getFilter().getNamespace(),
                responses,
                () -> report(request.getPeriod(), request.getPrices(), request.getFilter(), request.getBy())
                        .savings());
    }

    @Override
    public void getCosts(GetCostsRequest request, StreamObserver<GetCostsResponse> responses) {
        MapService.answer(
                access,
                request.getFilter().getNamespace(),
                responses,
                () -> report(request.getPeriod(), request.getPrices(), request.getFilter(), request.getBy())
                        .costs());
    }

    private CostReport report(Period period, Prices prices, Filter filter, String by) {
        return new CostReport(controller.costs().days(period, prices), controller.filter(filter), by);
    }

    @Override
    public void getNodes(GetNodesRequest request, StreamObserver<GetNodesResponse> responses) {
        MapService.answer(
                access,
                "",
                responses,
                () -> new NodeReport(controller.costs(), request)
                        .of(controller.applicationQueries().wouldSleep()));
    }
}

package dev.ebb.controller.api;

import dev.ebb.controller.steering.Standings;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetRulesRequest;
import dev.ebb.v1.GetRulesResponse;
import dev.ebb.v1.RuleServiceGrpc;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;

final class RuleService extends RuleServiceGrpc.RuleServiceImplBase {
    private final Standings rules;
    private final Access access;

    RuleService(Standings rules, Access access) {
        this.rules = rules;
        this.access = access;
    }

    @Override
    public void getRules(GetRulesRequest request, StreamObserver<GetRulesResponse> responses) {
        MapService.answer(
                access, request.getFilter().getNamespace(), responses, () -> read(rules, request.getFilter()));
    }

    static GetRulesResponse read(Standings rules, Filter filter) {
        if (!rules.isReady()) {
            throw Status.UNAVAILABLE
                    .withDescription("it has not listed the cluster's rules yet; its log says why")
                    .asRuntimeException();
        }
        return rules.get(filter);
    }
}

package dev.ebb.controller.grpc;

import dev.ebb.controller.RuleSource;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.v1.GetRulesRequest;
import dev.ebb.v1.GetRulesResponse;
import dev.ebb.v1.RuleServiceGrpc;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;

final class RuleService extends RuleServiceGrpc.RuleServiceImplBase {
    private final RuleSource rules;
    private final AccessPolicy access;

    RuleService(RuleSource rules, AccessPolicy access) {
        this.rules = rules;
        this.access = access;
    }

    @Override
    public void getRules(GetRulesRequest request, StreamObserver<GetRulesResponse> responses) {
        MapService.answer(
                access,
                request.getFilter().getNamespace(),
                responses,
                () -> listed(rules).get(request.getFilter()));
    }

    static RuleSource listed(RuleSource rules) {
        if (!rules.isReady()) {
            throw Status.UNAVAILABLE
                    .withDescription("it has not listed the cluster's rules yet; its log says why")
                    .asRuntimeException();
        }
        return rules;
    }
}

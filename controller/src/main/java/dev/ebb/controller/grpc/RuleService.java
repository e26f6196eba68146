package dev.ebb.controller.grpc;

import dev.ebb.controller.Controller;
import dev.ebb.controller.RuleSource;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.controller.request.RequestValidator;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetRulesRequest;
import dev.ebb.v1.GetRulesResponse;
import dev.ebb.v1.RuleServiceGrpc;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;

final class RuleService extends RuleServiceGrpc.RuleServiceImplBase {
    private final Controller controller;
    private final RuleSource rules;
    private final AccessPolicy access;

    RuleService(Controller controller, RuleSource rules, AccessPolicy access) {
        this.controller = controller;
        this.rules = rules;
        this.access = access;
    }

    @Override
    public void getRules(GetRulesRequest request, StreamObserver<GetRulesResponse> responses) {
        MapService.answer(access, request.getFilter().getNamespace(), responses, () -> selected(request.getFilter()));
    }

    private GetRulesResponse selected(Filter filter) {
        LabelSelector selector = RequestValidator.selector(filter.getSelector());
        GetRulesResponse all = listed(rules).get(filter);
        return all.toBuilder()
                .clearRules()
                .addAllRules(all.getRulesList().stream()
                        .filter(rule -> selector.matches(
                                controller.namespaces().labels(rule.getNamespace(), rule.getLabelsMap())))
                        .toList())
                .build();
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

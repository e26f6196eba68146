package dev.ebb.cli.views;

import com.google.protobuf.Message;
import dev.ebb.kube.Kind;
import dev.ebb.v1.Application;
import dev.ebb.v1.Cost;
import dev.ebb.v1.GetApplicationsResponse;
import dev.ebb.v1.GetCostsResponse;
import dev.ebb.v1.GetDiagnosesResponse;
import dev.ebb.v1.GetExplanationResponse;
import dev.ebb.v1.GetIdlenessResponse;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.GetNodesResponse;
import dev.ebb.v1.GetRecommendationsResponse;
import dev.ebb.v1.GetRulesResponse;
import dev.ebb.v1.GetSavingsResponse;
import dev.ebb.v1.GetUsageResponse;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.NodePool;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Saved;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The names of what an answer is about, each in a form that Ebb's commands take as an argument. */
public final class AnswerNames {
    private AnswerNames() {}

    public static List<String> of(Message answer) {
        Stream<String> names = switch (answer) {
            case GetMapResponse map ->
                Stream.concat(
                                map.getWorkloadsList().stream(),
                                map.getEdgesList().stream()
                                        .flatMap(edge -> Stream.of(edge.getClient(), edge.getServer())))
                        .map(AnswerNames::name);
            case GetIdlenessResponse all -> all.getWorkloadsList().stream().map(AnswerNames::name);
            case GetExplanationResponse one -> Stream.of(name(one.getIdleness()));
            case GetDiagnosesResponse all ->
                all.getDiagnosesList().stream()
                        .map(each -> name(
                                each.getNamespace(),
                                each.getHasRule() ? Kind.RULE.title : "application",
                                each.getName()));
            case GetApplicationsResponse all ->
                Stream.concat(
                        all.getApplicationsList().stream().map(AnswerNames::name),
                        all.getSharedList().stream().map(each -> name(each.getWorkload())));
            case GetRecommendationsResponse all ->
                all.getRecommendationsList().stream().map(each -> name(each.getApplication()));
            case GetRulesResponse all ->
                all.getRulesList().stream().map(each -> name(each.getNamespace(), Kind.RULE.title, each.getName()));
            case GetUsageResponse all -> all.getWorkloadsList().stream().map(each -> name(each.getWorkload()));
            case GetSavingsResponse all -> all.getRowsList().stream().map(Saved::getName);
            case GetCostsResponse all -> all.getRowsList().stream().map(Cost::getName);
            case GetNodesResponse all -> all.getPoolsList().stream().map(NodePool::getName);
            default -> throw new IllegalArgumentException("no names are known of " + answer.getClass());
        };
        return names.distinct().toList();
    }

    private static String name(Application application) {
        return name(application.getNamespace(), "application", application.getName());
    }

    private static String name(Idleness workload) {
        return name(workload.getNamespace(), workload.getKind(), workload.getName());
    }

    private static String name(Peer peer) {
        return name(peer.getNamespace(), peer.getKind(), peer.getName());
    }

    private static String name(String namespace, String kind, String name) {
        return (namespace.isEmpty() ? "" : namespace + "/") + kind.toLowerCase(Locale.ROOT) + "/" + name;
    }
}

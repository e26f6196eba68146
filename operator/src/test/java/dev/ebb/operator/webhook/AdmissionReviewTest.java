package dev.ebb.operator.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Rule;
import dev.ebb.inventory.Inventory;
import dev.ebb.kube.json.Tree;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdmissionReviewTest {
    private static final Rule RULE = Rule.read(Tree.parse("""
            {"metadata": {"namespace": "shop", "name": "app"}, "status": {"routes": [{"service": "web"}],
             "workloads": [{"apiVersion": "apps/v1", "kind": "Deployment", "resource": "deployments", "name": "web"}]}}"""));

    private static AdmissionReview review(String user, String resource, String name, String more) {
        return AdmissionReview.read(Tree.parse("""
                {"userInfo": {"username": "%s"}, "resource": {"resource": "%s"}, "namespace": "shop", "name": "%s"%s}
                """.formatted(user, resource, name, more)), List.of("ci-*"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ada                              |                                                          | true
            system:admin                     |                                                          | true
            system:serviceaccount:argocd:app |                                                          | false
            system:kube-controller-manager   |                                                          | false
            eks:addon-manager                |                                                          | false
            ci-deploy                        |                                                          | false
            ada                              | , "options": {"fieldManager": "kustomize-controller"}    | false
            ada                              | , "dryRun": true                                         | false
            ada                              | , "operation": "UPDATE", "object": {}, "oldObject": {}   | false
            """)
    void onlyAPersonsRealChangeCounts(String user, String more, boolean counts) {
        assertThat(review(user, "deployments", "web", more == null ? "" : more) != null)
                .isEqualTo(counts);
    }

    @ParameterizedTest
    @CsvSource({
        "deployments, web, true",
        "deployments, other, false",
        "statefulsets, web, false",
        "services, web, true",
        "services, other, false",
        "ingresses, web, true",
        "ingresses, other, false",
        "pods, web-1, false"
    })
    void itBearsOnlyOnTheRuleOfItsObject(String resource, String name, boolean bears) {
        String object = ", \"object\": {\"spec\": {\"defaultBackend\": {\"service\": {\"name\": \"" + name + "\"}}}}";
        assertThat(review("ada", resource, name, object).bearsOn(RULE, Inventory.fixed()))
                .isEqualTo(bears);
    }

    @Test
    void aUsersNameStaysOneShortLine() {
        assertThat(review("a\\n\\u001b[2J" + "b".repeat(999), "pods", "web-1", ", \"subResource\": \"attach\"")
                        .what())
                .startsWith("a??[2Jb")
                .endsWith("... attached to web-1");
    }
}

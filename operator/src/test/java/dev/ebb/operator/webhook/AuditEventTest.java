package dev.ebb.operator.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Rule;
import dev.ebb.kube.json.Tree;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.dataformat.yaml.YAMLMapper;

class AuditEventTest {
    private static final String GET = """
            {verb: list, userAgent: kubectl/v1.34.3, user: {username: ada}, objectRef: {resource: pods, namespace: shop},
             annotations: {authorization.k8s.io/decision: allow}, stageTimestamp: "2026-01-05T10:00:00.000000Z"}""";

    private static Tree tree(String yaml) {
        return Tree.parse(new YAMLMapper().readTree(yaml).toString());
    }

    private static AuditEvent read(String difference) {
        return AuditEvent.read(tree("{" + difference + "}").over(tree(GET)), List.of("ci-*"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            verb: list                                                                   | ada read pods
            verb: get, objectRef: {resource: deployments, name: web}                     | ada read deployments/web
            verb: get, userAgent: k9s, objectRef: {name: web, subresource: log}          | ada used pods/web/log
            verb: create, objectRef: {name: web, subresource: portforward}               | ada used pods/web/portforward
            user: {username: "system:serviceaccount:a:proxy"}, impersonatedUser: {username: bo} | bo read pods
            verb: watch                                                                  |
            userAgent: Mozilla/5.0                                                       |
            user: {username: ci-7}                                                       |
            user: {username: "system:serviceaccount:a:dashboard"}                        |
            annotations: {authorization.k8s.io/decision: forbid}                         |
            objectRef: {namespace: ""}                                                   |
            objectRef: {resource: autostoppingrules, apiGroup: ebb.dev}                  |
            objectRef: {resource: events}                                                |
            """)
    void onlyAPersonsOwnAllowedLookIsUse(String difference, String what) {
        assertThat(Optional.ofNullable(read(difference)).map(AuditEvent::what)).isEqualTo(Optional.ofNullable(what));
    }

    @ParameterizedTest
    @CsvSource({"Requested, 10:00:01, false", "Requested, 09:59:59, true", "Idle, 10:00:01, true"})
    void oneThatComesLateUndoesNoSleepThatWasAskedForSince(String reason, String since, boolean wakes) {
        Rule rule = Rule.read(
                tree("{status: {phase: Asleep, reason: %s, since: '2026-01-05T%sZ'}}".formatted(reason, since)));

        assertThat(read("verb: list").isNewsTo(rule)).isEqualTo(wakes);
    }
}

package dev.ebb.operator.policy;

import dev.ebb.api.policy.Policy;
import dev.ebb.api.policy.TemplateMerge;
import dev.ebb.api.rule.Rule;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.KubeJson;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import tools.jackson.core.JacksonException;

/** Makes, updates and removes the rules of a policy. Kubernetes removes those of one that is deleted. */
record RuleProvisioner(ApiClient api) {
    /** A namespace gets its rule once any earlier one has woken what it had stopped, and has gone. */
    void create(Policy policy, String namespace) throws IOException {
        // The watch may be yet to tell of one.
        if (api.listMetadata(Rule.path(namespace, "")).isEmpty()) {
            Map<String, Object> spec = KubeJson.plain(policy.spec().template());
            policy.asOwner()
                    .create(
                            api,
                            Kind.RULE,
                            namespace,
                            policy.name(),
                            Map.of(Rule.TEMPLATE, KubeJson.canonical(spec)),
                            spec);
        }
    }

    void remove(Rule rule) throws IOException {
        api.deleteUnchanged(rule.path(), rule.uid(), rule.version());
    }

    void follow(Policy policy, Rule rule) throws IOException {
        Map<String, Object> template = KubeJson.plain(policy.spec().template());
        if (!rule.malformed().isEmpty() || KubeJson.canonical(template).equals(rule.template())) {
            return;
        }
        Map<String, Object> present = KubeJson.plain(rule.settings().written());
        TemplateMerge merge = TemplateMerge.of(given(rule, template), present, template);
        String given = KubeJson.canonical(merge.given());
        if (!given.equals(rule.template()) || !present.equals(merge.spec())) {
            Map<String, Object> metadata =
                    Map.of("resourceVersion", rule.version(), "annotations", Map.of(Rule.TEMPLATE, given));
            api.patch(
                    rule.path() + ApiPaths.AS_EBB,
                    Map.of("metadata", metadata, "spec", Objects.requireNonNull(merge.patch(present))));
        }
    }

    /** Without its record, all in which it differs from the template is taken for its owner's. */
    private static Object given(Rule rule, Map<String, Object> template) {
        try {
            return KubeJson.mapper().readValue(rule.template(), Object.class) instanceof Map<?, ?> fields
                    ? fields
                    : template;
        } catch (JacksonException _) {
            return template;
        }
    }
}

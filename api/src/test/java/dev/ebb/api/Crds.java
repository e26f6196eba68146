package dev.ebb.api;

import dev.ebb.api.policy.PolicySpec;
import dev.ebb.api.policy.PolicyStatus;
import dev.ebb.api.rule.RuleSpec;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.api.scaler.QuotedOrNot;
import dev.ebb.api.scaler.ScalerRuleSpec;
import dev.ebb.api.scaler.ScalerRuleStatus;
import dev.ebb.api.scaler.ScalerSpec;
import dev.ebb.api.scaler.ScalerStatus;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Fields;
import dev.ebb.kube.json.KubeJson;
import io.fabric8.crdv2.generator.ResolvingContext;
import io.fabric8.crdv2.generator.v1.JsonSchema;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.api.model.apiextensions.v1.ValidationRuleBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.lang.annotation.Annotation;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Generates the CustomResourceDefinitions from the records, with fabric8's generator. */
final class Crds {
    /** {@code hidden} ones show with {@code -o wide}. */
    record Column(String name, String type, String path, boolean hidden) {
        static final Column AGE = new Column("Age", "date", ".metadata.creationTimestamp", false);
        static final Column REASON = of("Reason", ".status.reason");
        static final Column MESSAGE = wide("Message", ".status.message");

        static Column of(String name, String path) {
            return new Column(name, "string", path, false);
        }

        static Column wide(String name, String path) {
            return new Column(name, "string", path, true);
        }
    }

    record Definition(
            Kind kind, String scope, String description, Class<?> spec, Class<?> status, List<Column> columns) {}

    static final List<Definition> ALL = List.of(
            new Definition(
                    Kind.RULE,
                    "Namespaced",
                    "Which workloads of this namespace to stop together while nobody uses them.",
                    RuleSpec.class,
                    RuleStatus.class,
                    List.of(
                            Column.of("Idle after", ".spec.idleAfter"),
                            Column.of("Mode", ".spec.mode"),
                            Column.of("Phase", ".status.phase"),
                            Column.REASON,
                            Column.of("Hours slept", ".status.saved.hours"),
                            Column.AGE,
                            Column.wide("Next change", ".status.schedule.nextChange"),
                            Column.wide("Delete at", ".status.deletion.deleteAt"),
                            Column.MESSAGE)),
            new Definition(
                    Kind.POLICY,
                    "Cluster",
                    "Makes an AutoStoppingRule in each namespace that it selects, now and later.",
                    PolicySpec.class,
                    PolicyStatus.class,
                    List.of(
                            Column.of("Idle after", ".spec.template.idleAfter"),
                            Column.of("Mode", ".spec.template.mode"),
                            new Column("Asleep", "integer", ".status.asleep.count", false),
                            new Column("Awake", "integer", ".status.awake.count", false),
                            new Column("Blocked", "integer", ".status.blocked.count", false),
                            new Column("Skipped", "integer", ".status.skipped.count", false),
                            Column.of("Ready", ".status.conditions[0].status"),
                            Column.AGE,
                            Column.wide("Hours slept", ".status.saved.hours"),
                            Column.wide("Would have slept", ".status.wouldHaveSaved.hours"))),
            new Definition(
                    Kind.SCALER,
                    "Namespaced",
                    "Sizes one workload's containers from what they use while it is in use, and at start-up.",
                    ScalerSpec.class,
                    ScalerStatus.class,
                    List.of(
                            Column.of("Target", ".spec.targetRef.name"),
                            Column.of("Mode", ".spec.resources.updatePolicy.updateMode"),
                            Column.of("CPU", ".status.recommendation.containers[0].cpu.request"),
                            Column.of("Memory", ".status.recommendation.containers[0].memory.request"),
                            Column.REASON,
                            Column.AGE,
                            Column.MESSAGE)),
            new Definition(
                    Kind.SCALER_RULE,
                    "Cluster",
                    "Makes a WorkloadScaler for each workload that it selects, and fills in what their scalers lack.",
                    ScalerRuleSpec.class,
                    ScalerRuleStatus.class,
                    List.of(
                            Column.of("Mode", ".spec.updateMode"),
                            new Column("Scalers", "integer", ".status.scalers", false),
                            Column.of("Ready", ".status.conditions[0].status"),
                            Column.AGE)));

    private Crds() {}

    static Map<String, Object> manifest(Definition it) {
        Kind kind = it.kind;
        Object schema = Fields.of(
                "description",
                it.description,
                "type",
                "object",
                "required",
                List.of("spec"),
                "properties",
                Fields.of("spec", schema(it.spec), "status", schema(it.status)));
        List<?> columns = it.columns.stream()
                .map(each -> Fields.of(
                        "name",
                        each.name,
                        "type",
                        each.type,
                        "jsonPath",
                        each.path,
                        "priority",
                        each.hidden ? 1 : null))
                .toList();
        return Fields.of(
                "apiVersion",
                "apiextensions.k8s.io/v1",
                "kind",
                "CustomResourceDefinition",
                "metadata",
                Fields.of(
                        "name",
                        kind.plural + "." + kind.group,
                        "labels",
                        Fields.of("app.kubernetes.io/name", "ebb", "app.kubernetes.io/component", "controller"),
                        "annotations",
                        Map.of("helm.sh/resource-policy", "keep")),
                "spec",
                Fields.of(
                        "group",
                        kind.group,
                        "scope",
                        it.scope,
                        "names",
                        Fields.of(
                                "kind",
                                kind.title,
                                "listKind",
                                kind.title + "List",
                                "plural",
                                kind.plural,
                                "singular",
                                kind.title.toLowerCase(Locale.ROOT)),
                        "versions",
                        List.of(Fields.of(
                                "name",
                                kind.apiVersion().substring(kind.group.length() + 1),
                                "served",
                                true,
                                "storage",
                                true,
                                "subresources",
                                Map.of("status", Map.of()),
                                "additionalPrinterColumns",
                                columns,
                                "schema",
                                Map.of("openAPIV3Schema", schema)))));
    }

    static JSONSchemaProps schema(Class<?> type) {
        ResolvingContext context = new ResolvingContext(KubeJson.mapper(), new KubernetesSerialization(), false);
        JSONSchemaProps schema = new JsonSchema(context, type).getSchema();
        complete(schema, type);
        return schema;
    }

    /** Adds what the generator has no annotation for. */
    private static void complete(JSONSchemaProps schema, Type type) {
        if (type instanceof ParameterizedType list && schema.getItems() != null) {
            complete(schema.getItems().getSchema(), list.getActualTypeArguments()[0]);
        } else if (type == int.class || type == Integer.class) {
            schema.setFormat("int32");
        } else if (type == long.class) {
            schema.setFormat("int64");
        } else if (type instanceof Class<?> record && record.isRecord()) {
            for (RecordComponent each : record.getRecordComponents()) {
                JSONSchemaProps field = schema.getProperties().get(each.getName());
                complete(field, each.getGenericType());
                // It finds a rule once on the field and once on its accessor, and none within another annotation.
                field.setXKubernetesValidations(
                        field.getXKubernetesValidations().stream().distinct().toList());
                for (Annotation bundle : each.getAnnotations()) {
                    if (bundle.annotationType().getAnnotation(ValidationRule.class) instanceof ValidationRule rule) {
                        field.setXKubernetesValidations(List.of(new ValidationRuleBuilder()
                                .withRule(rule.value())
                                .withMessage(rule.message())
                                .build()));
                    }
                }
                if (each.getAnnotation(UniqueItems.class) instanceof UniqueItems unique) {
                    field.setXKubernetesListType(unique.keys().length == 0 ? "set" : "map");
                    field.setXKubernetesListMapKeys(List.of(unique.keys()));
                }
                if (each.getAnnotation(QuotedOrNot.class) instanceof QuotedOrNot number) {
                    field.setType(null);
                    field.setXKubernetesPreserveUnknownFields(true);
                    field.setPattern(number.pattern());
                    field.setMinimum((double) number.min());
                    field.setMaximum(number.max() == 0 ? null : (double) number.max());
                }
            }
        }
    }
}

package dev.ebb.api;

import dev.ebb.api.rule.RuleSpec;
import dev.ebb.api.scaler.QuotedOrNot;
import dev.ebb.kube.meta.LabelSelector;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes docs/reference/fields.md from the schemas. */
final class FieldReference {
    private FieldReference() {}

    static String text() {
        StringBuilder page = new StringBuilder("""
            # Fields of the custom resources

            `scripts/generate` makes this page from the code. All kinds have the `apiVersion` `ebb.dev/v1alpha1`.
            `kubectl explain` shows the same, and the fields of each status too.
            """);
        for (Crds.Definition each : Crds.ALL) {
            page.append("\n## %s\n\n%s\n\n| Field of `spec` | Type | Meaning |\n|---|---|---|\n"
                    .formatted(each.kind().title, each.description()));
            rows(Crds.schema(each.spec()), each.spec(), "", page);
        }
        return page.toString();
    }

    private static void rows(JSONSchemaProps schema, Class<?> record, String prefix, StringBuilder page) {
        Map<Type, String> listed = new HashMap<>();
        for (RecordComponent each : record.getRecordComponents()) {
            JSONSchemaProps field = schema.getProperties().get(each.getName());
            boolean isList = field.getItems() != null;
            JSONSchemaProps item = isList ? field.getItems().getSchema() : field;
            Type type =
                    isList ? ((ParameterizedType) each.getGenericType()).getActualTypeArguments()[0] : each.getType();
            String path = prefix + each.getName() + (isList ? "[]" : "");
            boolean hasFields = type instanceof Class<?> nested
                    && nested.isRecord()
                    && nested != LabelSelector.class
                    && nested != RuleSpec.class;
            String earlier = hasFields ? listed.putIfAbsent(type, path) : null;
            String meaning = Stream.of(
                            schema.getRequired().contains(each.getName()) ? "Required." : null,
                            field.getDescription(),
                            field.getDefault() == null
                                    ? null
                                    : "Default " + field.getDefault().asString() + ".",
                            earlier == null ? null : "It has the same fields as `" + earlier + "`.")
                    .filter(Objects::nonNull)
                    .collect(Collectors.joining(" "));
            page.append("| `%s` | %s | %s |\n".formatted(path, type(item, type, each), meaning.replace("*", "\\*")));
            if (hasFields && earlier == null) {
                rows(item, (Class<?>) type, path + ".", page);
            }
        }
    }

    private static String type(JSONSchemaProps schema, Type type, RecordComponent field) {
        if (!schema.getEnum().isEmpty()) {
            return schema.getEnum().stream()
                    .map(each -> "`" + each.asString() + "`")
                    .collect(Collectors.joining(", "));
        }
        if (field.getAnnotation(QuotedOrNot.class) instanceof QuotedOrNot number) {
            return number.pattern().equals(QuotedOrNot.NUMBER) ? "number" : "quantity";
        }
        return field.isAnnotationPresent(DurationText.class)
                ? "duration"
                : type == LabelSelector.class ? "label selector" : schema.getType();
    }
}

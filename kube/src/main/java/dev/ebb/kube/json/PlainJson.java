package dev.ebb.kube.json;

import java.io.StringWriter;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.databind.json.JsonMapper;

/** Writes JSON. Maps, lists and scalars go without Jackson's mapper, whose start would be a sixth of a command's time. */
public final class PlainJson {
    private PlainJson() {}

    public static String text(Object value) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = ManifestStream.JSON.createGenerator(ObjectWriteContext.empty(), text)) {
            write(value, json);
        }
        return text.toString();
    }

    private static void write(@Nullable Object value, JsonGenerator json) {
        if (value instanceof Map<?, ?> fields) {
            json.writeStartObject();
            fields.forEach((name, field) -> write(field, json.writeName(name.toString())));
            json.writeEndObject();
        } else if (value instanceof Collection<?> items) {
            json.writeStartArray();
            items.forEach(item -> write(item, json));
            json.writeEndArray();
        } else if (value instanceof String text) {
            json.writeString(text);
        } else if (value == null || value instanceof Boolean || value instanceof Integer || value instanceof Long) {
            json.writeRawValue(String.valueOf(value));
        } else {
            json.writeRawValue(JsonMapper.shared().writeValueAsString(value));
        }
    }
}

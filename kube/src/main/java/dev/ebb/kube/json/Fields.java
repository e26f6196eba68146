package dev.ebb.kube.json;

import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes JSON objects. */
public final class Fields {
    private Fields() {}

    /** Takes names and values in turn, and leaves out what is null or empty. */
    public static Map<String, Object> of(@Nullable Object... namesAndValues) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            Object value = namesAndValues[i + 1];
            boolean empty = "".equals(value) || (value instanceof Collection<?> items && items.isEmpty());
            if (value != null && !empty) {
                fields.put(String.valueOf(namesAndValues[i]), value instanceof Instant ? value.toString() : value);
            }
        }
        return fields;
    }
}

package dev.ebb.kube.json;

import dev.ebb.common.Address;
import dev.ebb.v1.Protocol;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;

/**
 * A piece of JSON or YAML as maps, lists and strings. What is absent reads as empty, and what is malformed throws an
 * {@link IllegalArgumentException}.
 */
public record Tree(@Nullable Object value) {
    public static final Tree ABSENT = new Tree(null);

    /** Absent unless the text is JSON. */
    public static Tree parse(String json) {
        try (JsonParser parser = ManifestStream.JSON.createParser(ObjectReadContext.empty(), json)) {
            parser.nextToken();
            return read(parser);
        } catch (JacksonException _) {
            return ABSENT;
        }
    }

    /** Reads the value at which the parser stands. Scalars stay as they were spelled: a label 1.10 is not 1.1. */
    public static Tree read(JsonParser parser) {
        return read(parser, false);
    }

    /** With {@code managers}, it keeps {@code managedFields}, which are half of most objects. */
    public static Tree read(JsonParser parser, boolean managers) {
        return new Tree(value(parser, managers));
    }

    private static @Nullable Object value(JsonParser parser, boolean managers) {
        return switch (parser.currentToken()) {
            case START_OBJECT -> fields(parser, managers);
            case START_ARRAY -> {
                List<@Nullable Object> items = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    items.add(value(parser, managers));
                }
                yield items;
            }
            case null -> null;
            case VALUE_NULL -> null;
            default -> parser.getString();
        };
    }

    private static Map<String, Object> fields(JsonParser parser, boolean managers) {
        Map<String, Object> fields = new HashMap<>();
        while (parser.nextName() instanceof String name) {
            parser.nextToken();
            if (!managers && name.equals("managedFields")) {
                parser.skipChildren();
            } else if (value(parser, managers) instanceof Object value) {
                fields.put(name, value);
            }
        }
        return fields;
    }

    public Tree at(String... path) {
        Object here = value;
        for (String name : path) {
            here = here instanceof Map<?, ?> fields ? fields.get(name) : null;
        }
        return new Tree(here);
    }

    /** This object, with the type that only its list states. */
    public Tree typed(String apiVersion, String kind) {
        Map<Object, Object> fields = value instanceof Map<?, ?> own ? new HashMap<>(own) : new HashMap<>();
        fields.put("apiVersion", apiVersion);
        fields.put("kind", kind);
        return new Tree(fields);
    }

    /** This, with whatever it lacks, at any depth, taken from {@code defaults}. */
    public Tree over(Tree defaults) {
        if (!(value instanceof Map<?, ?> && defaults.value instanceof Map<?, ?>)) {
            return exists() ? this : defaults;
        }
        Map<String, @Nullable Object> fields = new HashMap<>();
        defaults.children().forEach((name, child) -> fields.put(name, child.value));
        children().forEach((name, child) -> fields.put(name, child.over(defaults.at(name)).value));
        return new Tree(fields);
    }

    /** This, but for the field at the end of the path. */
    public Tree without(String... path) {
        if (!at(path).exists() || !(value instanceof Map<?, ?> own)) {
            return this;
        }
        Map<Object, @Nullable Object> fields = new HashMap<>(own);
        fields.compute(
                path[0],
                (_, child) -> path.length == 1
                        ? null
                        : new Tree(child).without(Arrays.copyOfRange(path, 1, path.length)).value);
        return new Tree(fields);
    }

    public boolean exists() {
        return value != null;
    }

    public String text(String... path) {
        return at(path).value instanceof String text ? text : "";
    }

    public String or(String fallback) {
        return text().isEmpty() ? fallback : text();
    }

    /** 0 if it is absent. */
    public double number(String... path) {
        return Double.parseDouble(at(path).or("0"));
    }

    /** The items of a list of strings. */
    public List<String> texts(String... path) {
        return each(path).map(Tree::text).toList();
    }

    public boolean is(String... path) {
        return text(path).equalsIgnoreCase("true");
    }

    public Stream<Tree> each(String... path) {
        return switch (at(path).value) {
            case List<?> items -> items.stream().map(Tree::new);
            case null -> Stream.empty();
            case String text when text.isEmpty() -> Stream.empty();
            default -> throw new IllegalArgumentException(String.join(".", path) + " is not a list");
        };
    }

    public Map<String, Tree> children(String... path) {
        Map<String, Tree> children = new HashMap<>();
        if (at(path).value instanceof Map<?, ?> fields) {
            fields.forEach((name, child) -> children.put(name.toString(), new Tree(child)));
        }
        return children;
    }

    /** A map of strings. They are interned, as the pods of a workload all repeat the same labels. */
    public Map<String, String> labels(String... path) {
        Map<String, String> labels = new HashMap<>();
        children(path)
                .forEach((name, child) -> labels.put(name.intern(), child.text().intern()));
        return Map.copyOf(labels);
    }

    /** A port number, or 0 if there is none. */
    public int port(String name) {
        String text = at(name).or("0");
        if (!isPort(text)) {
            throw new IllegalArgumentException(name + " '" + text + "' is not a port number");
        }
        return Integer.parseInt(text);
    }

    public static boolean isPort(String text) {
        return !text.isEmpty()
                && text.length() <= 5
                && text.chars().allMatch(c -> c >= '0' && c <= '9')
                && Integer.parseInt(text) <= 0xffff;
    }

    /** The protocol of a port; unspecified for SCTP. */
    public Protocol protocol() {
        String name = at("protocol").or("TCP");
        return name.equalsIgnoreCase("TCP")
                ? Protocol.TCP
                : name.equalsIgnoreCase("UDP") ? Protocol.UDP : Protocol.PROTOCOL_UNSPECIFIED;
    }

    @Nullable
    public Instant time(String... path) {
        String text = text(path);
        try {
            // Some YAML writers put a space where RFC 3339 has its T.
            return text.isEmpty()
                    ? null
                    : OffsetDateTime.parse(text.replace(' ', 'T')).toInstant();
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    String.join(".", path) + " '" + text + "' is not a time such as 2026-01-05T10:00:00Z", e);
        }
    }

    /** The distinct addresses among these values. A headless Service's "None" is none. */
    public static List<Address> addresses(Stream<Tree> values) {
        return values.map(Tree::text)
                .filter(text -> !text.isEmpty() && !text.equals("None"))
                .map(Address::parse)
                .distinct()
                .toList();
    }
}

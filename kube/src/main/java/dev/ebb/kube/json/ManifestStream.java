package dev.ebb.kube.json;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.dataformat.yaml.YAMLAnchorReplayingFactory;

/** Finds the Kubernetes objects in JSON or YAML text, and hands them over one at a time: a list is never held whole. */
public final class ManifestStream {
    public static final JsonFactory JSON = new JsonFactory();

    private static final int LOOK_AHEAD = 4096;
    private static final Pattern JSON_START = Pattern.compile("\\s*(\\[\\s*)?(\\{\\s*\"|\\{\\s*}|])");

    private final JsonParser parser;
    private final Consumer<Tree> sink;
    private boolean found;

    private ManifestStream(JsonParser parser, Consumer<Tree> sink) {
        this.parser = parser;
        this.sink = sink;
    }

    /** Returns whether the text held any object or list, even an empty one. */
    public static boolean read(BufferedReader text, Consumer<Tree> sink) throws IOException {
        try (JsonParser parser = parser(text)) {
            ManifestStream documents = new ManifestStream(parser, sink);
            while (parser.nextToken() != null) {
                documents.document(true);
            }
            return documents.found;
        }
    }

    public static JsonParser parser(BufferedReader text) throws IOException {
        TokenStreamFactory format = isJson(text) ? JSON : yaml();
        return format.createParser(ObjectReadContext.empty(), text);
    }

    private static boolean isJson(BufferedReader text) throws IOException {
        StringBuilder start = new StringBuilder();
        text.mark(LOOK_AHEAD + 1);
        for (int c = text.read(); c >= 0 && start.length() < LOOK_AHEAD; c = text.read()) {
            start.append((char) c);
        }
        text.reset();
        return JSON_START.matcher(start).lookingAt();
    }

    private static TokenStreamFactory yaml() {
        LoadSettings settings = LoadSettings.builder()
                .setCodePointLimit(Integer.MAX_VALUE)
                .setAllowDuplicateKeys(true)
                .build();
        return YAMLAnchorReplayingFactory.builder().loadSettings(settings).build();
    }

    private void document(boolean outermost) {
        if (parser.currentToken() == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                document(false);
            }
        } else if (parser.currentToken() == JsonToken.START_OBJECT) {
            objects(outermost);
        }
    }

    // Appending one command's YAML to another's leaves no "---" between them, so a repeated field starts an object.
    // Within a list it overrides, as after a merge key.
    private void objects(boolean outermost) {
        Map<String, Object> fields = new HashMap<>();
        List<Tree> kindless = new ArrayList<>();
        while (parser.nextName() instanceof String written) {
            // YAML lets each document start with a byte-order mark, and the reader knows only the first.
            String name = written.replace("\uFEFF", "");
            if (outermost && fields.containsKey(name)) {
                finish(fields, kindless);
                fields = new HashMap<>();
                kindless.clear();
            }
            if (parser.nextToken() == JsonToken.START_ARRAY && name.equals("items")) {
                fields.put(name, List.of());
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    Tree item = Tree.read(parser);
                    if (item.at("kind").exists()) {
                        object(item);
                    } else {
                        kindless.add(item);
                    }
                }
            } else if (Tree.read(parser).value() instanceof Object value) {
                fields.put(name, value);
            }
        }
        finish(fields, kindless);
    }

    // The API server leaves the kind out of a list's items: those of a PodList are pods.
    private void finish(Map<String, Object> fields, List<Tree> kindless) {
        Tree document = new Tree(fields);
        String kind = document.text("kind").replaceFirst("List$", "");
        kindless.forEach(item -> object(item.typed(document.text("apiVersion"), kind)));
        object(document);
    }

    private void object(Tree object) {
        if (object.at("items").value() instanceof List<?>
                && object.text("metadata", "name").isEmpty()) {
            found = true;
            object.each("items").forEach(this::object);
        } else if (object.at("kind").exists() || object.at("metadata").exists()) {
            found = true;
            sink.accept(object);
        }
    }
}

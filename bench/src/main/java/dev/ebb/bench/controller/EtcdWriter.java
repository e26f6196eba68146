package dev.ebb.bench.controller;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** Writes objects straight into the API server's etcd. Through the API server, 200,000 pods would take half an hour. */
final class EtcdWriter {
    /** etcd's own limit. */
    private static final int MAX_OPERATIONS = 128;

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final List<String> operations = new ArrayList<>();

    /** {@code key} is below {@code /registry}. The API server reads JSON there as well as its own encoding. */
    void put(String key, String json) {
        add("{\"request_put\": {\"key\": \"%s\", \"value\": \"%s\"}}"
                .formatted(encode("/registry/" + key), encode(json)));
    }

    void delete(String key) {
        add("{\"request_delete_range\": {\"key\": \"%s\"}}".formatted(encode("/registry/" + key)));
    }

    private static String encode(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    private void add(String operation) {
        operations.add(operation);
        if (operations.size() == MAX_OPERATIONS) {
            flush();
        }
    }

    void flush() {
        HttpResponse<String> answer = http.sendAsync(
                        HttpRequest.newBuilder(URI.create("http://127.0.0.1:2379/v3/kv/txn"))
                                .POST(HttpRequest.BodyPublishers.ofString("{\"success\": " + operations + "}"))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .join();
        if (answer.statusCode() != 200) {
            throw new IllegalStateException("etcd refused a write: " + answer.body());
        }
        operations.clear();
    }
}

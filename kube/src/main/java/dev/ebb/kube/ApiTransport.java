package dev.ebb.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.primitives.Longs;
import dev.ebb.kube.json.ManifestStream;
import dev.ebb.kube.json.PlainJson;
import dev.ebb.kube.json.Tree;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;

/**
 * Calls to the API server, with fabric8's connection and credentials but not its model classes, which are large and
 * can't ask for metadata alone.
 */
public final class ApiTransport implements ApiClient {
    static final String WHOLE = "application/json";
    public static final String METADATA = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1," + WHOLE;
    static final String METADATA_LIST = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1," + WHOLE;

    private final ApiEndpoint endpoint;
    private final Duration timeout;
    private final ServerClock serverClock = new ServerClock();

    /** A call fails when the server has said nothing for as long as {@code timeout}. */
    public ApiTransport(KubernetesClient client, Duration timeout) {
        this(ApiEndpoint.of(client), timeout);
    }

    public ApiTransport(ApiEndpoint endpoint, Duration timeout) {
        this.endpoint = endpoint;
        this.timeout = timeout;
    }

    public String server() {
        return endpoint.server();
    }

    /** The server's clock shows no later time than this. */
    public Instant serverTime() {
        return serverClock.instant();
    }

    @Override
    public Tree get(String path) throws IOException {
        return get(path, WHOLE);
    }

    @Override
    public List<Tree> listMetadata(String path) throws IOException {
        return get(path, METADATA_LIST).each("items").toList();
    }

    public Tree get(String path, String accept) throws IOException {
        return stream(path, accept, Duration.ZERO, ApiTransport::tree);
    }

    @Override
    public Tree post(String path, Map<String, ?> object) throws IOException {
        return call(request(path, WHOLE).post(WHOLE, PlainJson.text(object)), timeout, ApiTransport::tree);
    }

    @Override
    public Tree patch(String path, Map<String, ?> changes) throws IOException {
        return call(
                request(path, WHOLE).patch("application/merge-patch+json", PlainJson.text(changes)),
                timeout,
                ApiTransport::tree);
    }

    @Override
    public Tree patch(String path, List<? extends Map<String, ?>> steps) throws IOException {
        return call(
                request(path, WHOLE).patch("application/json-patch+json", PlainJson.text(steps)),
                timeout,
                ApiTransport::tree);
    }

    @Override
    public Tree patchStrategically(String path, Map<String, ?> changes) throws IOException {
        String type = "application/strategic-merge-patch+json";
        return call(request(path, WHOLE).patch(type, PlainJson.text(changes)), timeout, ApiTransport::tree);
    }

    @Override
    public Tree put(String path, Map<String, ?> object) throws IOException {
        return call(request(path, WHOLE).put(WHOLE, PlainJson.text(object)), timeout, ApiTransport::tree);
    }

    @Override
    public Tree apply(String path, String manager, Map<String, ?> object) throws IOException {
        HttpRequest.Builder request = request(path + "?force=true&fieldManager=" + ApiPaths.escape(manager), WHOLE);
        return call(request.patch("application/apply-patch+yaml", PlainJson.text(object)), timeout, ApiTransport::tree);
    }

    @Override
    public void delete(String path) throws IOException {
        delete(path, Map.of());
    }

    @Override
    public void deleteUnchanged(String path, String uid, String version) throws IOException {
        delete(path, Map.of("preconditions", Map.of("uid", uid, "resourceVersion", version)));
    }

    private void delete(String path, Map<String, ?> options) throws IOException {
        try {
            call(request(path, WHOLE).delete(WHOLE, PlainJson.text(options)), timeout, ApiTransport::tree);
        } catch (ApiException e) {
            if (!e.isNotFound()) {
                throw e;
            }
        }
    }

    @Override
    public List<Tree> managers(String path) throws IOException {
        return stream(path, METADATA, Duration.ZERO, parser -> {
                    parser.nextToken();
                    return Tree.read(parser, true);
                })
                .each("metadata", "managedFields")
                .toList();
    }

    @Override
    public void forEachItem(String path, Consumer<Tree> visitor) throws IOException {
        try {
            var _ = list(path, WHOLE, visitor);
        } catch (ApiException e) {
            if (!e.isNotFound()) {
                throw e;
            }
        }
    }

    /** Visits a collection's items while they arrive, and returns its version; that is empty if the answer is no list. */
    String list(String path, String accept, Consumer<Tree> visitor) throws IOException {
        return stream(path, accept, Duration.ZERO, parser -> {
            String version = "";
            parser.nextToken();
            while (parser.nextName() instanceof String name) {
                if (parser.nextToken() == JsonToken.START_ARRAY && name.equals("items")) {
                    while (parser.nextToken() != JsonToken.END_ARRAY) {
                        visitor.accept(Tree.read(parser));
                    }
                } else {
                    version = Tree.read(parser).at("resourceVersion").or(version);
                }
            }
            return version;
        });
    }

    /** Reads a response while it arrives. It may be silent for {@code quiet} longer than usual. */
    <T> T stream(String path, String accept, Duration quiet, Function<JsonParser, T> reader) throws IOException {
        return call(request(path, accept), timeout.plus(quiet), reader);
    }

    private static Tree tree(JsonParser parser) {
        parser.nextToken();
        return Tree.read(parser);
    }

    private HttpRequest.Builder request(String path, String accept) throws IOException {
        return endpoint.request(path)
                .header("Accept", accept)
                .timeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                .forStreaming();
    }

    private <T> T call(HttpRequest.Builder request, Duration silence, Function<JsonParser, T> reader)
            throws IOException {
        BlockingQueue<ByteBuffer> arrived = new LinkedBlockingQueue<>();
        long asked = System.nanoTime();
        HttpResponse<AsyncBody> response = await(endpoint.http().consumeBytes(request.build(), (buffers, _) -> {
            // Even an empty delivery wakes the reader, which then asks for the next.
            arrived.addAll(buffers.isEmpty() ? List.of(ByteBuffer.allocate(0)) : buffers);
        }));
        serverClock.note(response.header("Date"), asked);
        try (ResponseBody body = new ResponseBody(response.body(), arrived, silence)) {
            if (!response.isSuccessful()) {
                String status = new String(body.readNBytes(1 << 14), UTF_8);
                Long seconds = Longs.tryParse(Strings.nullToEmpty(response.header("Retry-After")));
                throw new ApiException(
                        response.code(),
                        Tree.parse(status).text("message"),
                        Duration.ofSeconds(seconds == null ? 0 : Math.clamp(seconds, 0, 60)));
            }
            try (JsonParser parser = ManifestStream.JSON.createParser(ObjectReadContext.empty(), body)) {
                T result = reader.apply(parser);
                // Only a response that was read to its end leaves its connection fit for the next.
                body.readNBytes(1 << 10);
                return result;
            }
        } catch (JacksonException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException("the answer is not JSON");
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private <T> T await(Future<T> response) throws IOException {
        try {
            return response.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            boolean refused = Throwables.getCausalChain(e).stream().anyMatch(ConnectException.class::isInstance);
            throw new IOException(refused ? "can't connect to the API server at " + server() : KubeClients.cause(e));
        } catch (TimeoutException _) {
            throw new IOException(server() + " did not answer in " + timeout.toSeconds() + "s");
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        } finally {
            response.cancel(true);
        }
    }
}

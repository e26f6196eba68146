package dev.ebb.controller.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.Outage;
import dev.ebb.kube.json.Tree;
import dev.ebb.wire.Failure;
import io.grpc.ServerCredentials;
import io.grpc.TlsServerCredentials;
import io.grpc.util.AdvancedTlsX509KeyManager;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the controller's certificate current, and its authorities published. Replicas share Ebb's own through a Secret,
 * where the API server lets only the first of two writes through.
 */
public final class Certificates {
    private static final Logger log = LoggerFactory.getLogger(Certificates.class);

    /** What a certificate is for. Only the controller's authorities go into the ConfigMap. */
    public enum Use {
        CONTROLLER,
        WEBHOOK
    }

    private final ApiTransport api;
    private final Use use;
    private final String name;
    private final String secretPath;
    private final Installation installation;
    private final @Nullable Path directory;
    private final InstantSource clock;
    private final AdvancedTlsX509KeyManager keys = new AdvancedTlsX509KeyManager();
    private final Outage outage = new Outage(log, "keep the certificate current", Duration.ofSeconds(10));
    private List<X509Certificate> served = List.of();
    private volatile String published = "";
    private volatile String secret = UUID.randomUUID().toString();

    /** With a {@code directory}, the certificate is the user's. */
    public Certificates(
            ApiTransport api, Installation installation, Use use, @Nullable Path directory, InstantSource clock) {
        this.api = api;
        this.installation = installation;
        this.use = use;
        name = use == Use.CONTROLLER ? installation.serverName() : installation.webhookName();
        secretPath = use == Use.CONTROLLER ? installation.secretPath() : installation.webhookSecretPath();
        this.directory = directory;
        this.clock = clock;
    }

    public ServerCredentials credentials() {
        return TlsServerCredentials.newBuilder().keyManager(keys).build();
    }

    public SSLContext tls() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(new KeyManager[] {keys}, null, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every Java has TLS", e);
        }
    }

    /** As PEM. */
    public String authorities() {
        return published;
    }

    /** A digest of the private key. */
    String secret() {
        return secret;
    }

    /** Waits out an outage of the API server, and throws a {@link Failure} for what only the user can mend. */
    public void awaitFirst() throws InterruptedException {
        while (true) {
            try {
                update();
                return;
            } catch (IOException e) {
                if (e instanceof ApiException refusal && (refusal.isForbidden() || refusal.isNotFound())) {
                    throw new Failure(
                            "can't set up TLS: " + KubeClients.cause(e) + "; is Ebb's chart installed in the namespace "
                                    + installation.namespace() + "?",
                            e);
                }
                Thread.sleep(outage.failed(KubeClients.cause(e)));
            }
        }
    }

    /** Goes on with the certificate in hand if there is no better one. */
    public void refresh() {
        try {
            update();
        } catch (IOException | RuntimeException e) {
            if (!Thread.currentThread().isInterrupted()) {
                outage.failed(e instanceof Failure ? String.valueOf(e.getMessage()) : KubeClients.cause(e));
            }
        }
    }

    private void update() throws IOException {
        ServerCredential credential = directory == null ? own() : supplied(directory);
        String authorities = Pem.text(credential.authorities());
        if (!credential.chain().equals(served)) {
            served = credential.chain();
            secret = Hashing.sha256().hashBytes(credential.key().getEncoded()).toString();
            keys.updateIdentityCredentials(served.toArray(X509Certificate[]::new), credential.key());
            log.info("Serving a certificate for {} that lasts until {}", name, credential.expiry());
        }
        if (use == Use.CONTROLLER) {
            change(installation.authoritiesPath(), data -> {
                Map<String, String> files = new HashMap<>(data);
                files.put(ServerCredential.AUTHORITIES, authorities);
                return files;
            });
        }
        published = authorities;
        outage.over();
    }

    private ServerCredential own() throws IOException {
        Map<String, String> stored = change(secretPath, data -> {
            Map<String, String> files = CertificateIssuer.renew(decode(data), name, clock.instant());
            return Map.copyOf(
                    Maps.transformValues(files, text -> Base64.getEncoder().encodeToString(text.getBytes(ISO_8859_1))));
        });
        return ServerCredential.of(decode(stored), name, clock.instant());
    }

    private static Map<String, String> decode(Map<String, String> secret) {
        return Maps.transformValues(
                secret, text -> new String(Base64.getDecoder().decode(text), ISO_8859_1));
    }

    private ServerCredential supplied(Path directory) {
        try {
            Map<String, String> files = new HashMap<>();
            for (String file : List.of(ServerCredential.CHAIN, ServerCredential.KEY, ServerCredential.AUTHORITIES)) {
                if (!file.equals(ServerCredential.AUTHORITIES) || Files.exists(directory.resolve(file))) {
                    files.put(file, Files.readString(directory.resolve(file), ISO_8859_1));
                }
            }
            return ServerCredential.of(files, name, clock.instant());
        } catch (IOException e) {
            throw new Failure("the certificate in " + directory + " can't be used: " + KubeClients.cause(e), e);
        }
    }

    private interface Change {
        Map<String, String> apply(Map<String, String> data) throws IOException;
    }

    /** Changes the data of a Secret or a ConfigMap, starting again if another replica gets there first. */
    private Map<String, String> change(String path, Change change) throws IOException {
        for (int attempt = 1; ; attempt++) {
            Tree object = api.get(path);
            Map<String, String> data = Maps.transformValues(object.children("data"), Tree::text);
            Map<String, String> wanted = change.apply(data);
            try {
                if (!wanted.equals(data)) {
                    api.patch(
                            path,
                            Map.of(
                                    "metadata",
                                    Map.of("resourceVersion", object.text("metadata", "resourceVersion")),
                                    "data",
                                    wanted));
                }
                return wanted;
            } catch (ApiException e) {
                if (!e.isConflict() || attempt == 3) {
                    throw e;
                }
            }
        }
    }
}

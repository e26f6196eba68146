package dev.ebb.controller.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Outage;
import dev.ebb.kube.json.Tree;
import io.grpc.Status;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the API server whose a token is, and what they may do. Each refusal is a status for the caller. */
final class TokenReviews {
    private static final Logger log = LoggerFactory.getLogger(TokenReviews.class);
    private static final String CLAIM = "authentication.kubernetes.io/";

    private static final Pattern ACCOUNT = Pattern.compile("system:serviceaccount:([^:]+):[^:]+");

    private record Claim(TokenIdentity caller, Permission right) {}

    private final ApiTransport api;
    private final ReviewCache<HashCode, TokenIdentity> callers;
    private final ReviewCache<Claim, Permission> rights;

    TokenReviews(ApiTransport api, InstantSource clock) {
        this.api = api;
        callers = new ReviewCache<>(clock, new Outage(log, "check tokens", ReviewCache.BRIEF));
        rights = new ReviewCache<>(clock, new Outage(log, "check rights", ReviewCache.BRIEF));
    }

    TokenIdentity caller(String token) {
        return callers.get(Hashing.sha256().hashString(token, UTF_8), () -> review(token))
                .orElseThrow(() -> Status.UNAUTHENTICATED
                        .withDescription("the token has expired, was revoked, or is not a service account's token with"
                                + " the audience '" + Installation.AUDIENCE + "'")
                        .asRuntimeException());
    }

    void require(TokenIdentity caller, Permission right) {
        boolean allowed = caller.confinedTo() instanceof String namespace
                ? right.equals(Permission.read(namespace))
                : rights.get(new Claim(caller, right), () -> review(caller, right))
                        .isPresent();
        if (!allowed) {
            throw Status.PERMISSION_DENIED
                    .withDescription(caller.user() + " may not " + right)
                    .asRuntimeException();
        }
    }

    private Optional<TokenIdentity> review(String token) throws IOException {
        Tree status = api.post(
                        "/apis/authentication.k8s.io/v1/tokenreviews",
                        Map.of(
                                "spec",
                                Map.of(
                                        "token",
                                        token,
                                        "audiences",
                                        List.of(Installation.AUDIENCE, Installation.OWNER_AUDIENCE))))
                .at("status");
        // An authenticator that knows nothing of audiences says yes to a token for the API server, but names none.
        Tree user = status.at("user");
        Matcher account = ACCOUNT.matcher(user.text("username"));
        boolean ordinary = status.texts("audiences").contains(Installation.AUDIENCE);
        boolean owners = status.texts("audiences").contains(Installation.OWNER_AUDIENCE) && account.matches();
        if (!status.is("authenticated") || !(ordinary || owners)) {
            return Optional.empty();
        }
        return Optional.of(new TokenIdentity(
                user.text("username"),
                user.text("uid"),
                user.texts("groups"),
                Map.copyOf(Maps.transformValues(user.children("extra"), Tree::texts)),
                node(user),
                ordinary ? null : account.group(1)));
    }

    // Before Kubernetes 1.30 a token names its pod but not the pod's node.
    private String node(Tree user) throws IOException {
        String[] account = user.text("username").split(":", -1);
        if (!claim(user, "node-name").isEmpty() || claim(user, "pod-name").isEmpty() || account.length != 4) {
            return claim(user, "node-name");
        }
        Tree pod = api.get(ApiPaths.core(account[2], "pods", claim(user, "pod-name")));
        return pod.text("metadata", "uid").equals(claim(user, "pod-uid")) ? pod.text("spec", "nodeName") : "";
    }

    private static String claim(Tree user, String name) {
        return user.each("extra", CLAIM + name).map(Tree::text).findFirst().orElse("");
    }

    private Optional<Permission> review(TokenIdentity caller, Permission right) throws IOException {
        Map<String, Object> spec = Map.of(
                "user", caller.user(),
                "uid", caller.uid(),
                "groups", caller.groups(),
                "extra", caller.extra(),
                "resourceAttributes",
                        Map.of(
                                "group", Permission.GROUP,
                                "resource", right.resource(),
                                "verb", right.verb(),
                                "namespace", right.namespace()));
        Tree review = api.post("/apis/authorization.k8s.io/v1/subjectaccessreviews", Map.of("spec", spec));
        return review.is("status", "allowed") ? Optional.of(right) : Optional.empty();
    }
}

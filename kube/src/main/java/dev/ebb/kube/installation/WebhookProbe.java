package dev.ebb.kube.installation;

import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import java.io.IOException;
import java.util.Map;

/**
 * Finds out whether the API server reaches Ebb's webhook, which it would otherwise pass over in silence. The probe is a
 * dry run of a change that changes nothing, and the only request that the webhook refuses.
 */
public final class WebhookProbe {
    public static final String CONFIGURATION =
            ApiPaths.of("admissionregistration.k8s.io/v1", "", "validatingwebhookconfigurations", "ebb");

    /** Of the entry in that configuration. */
    public static final String NAME = "status.ebb.dev";

    public static final String ANSWER = "Ebb's webhook was reached";

    private static final String MANAGER = "ebb-status";

    /** {@link #isProbe} in CEL. */
    public static final String CONDITION =
            "request.dryRun && request.options.?fieldManager.orValue('') == '%s'".formatted(MANAGER);

    /** The API server waits only a second, which a first handshake may take. */
    private static final int TRIES = 3;

    private WebhookProbe() {}

    /** Takes the request of an AdmissionReview. */
    public static boolean isProbe(Tree request) {
        return request.is("dryRun") && request.text("options", "fieldManager").equals(MANAGER);
    }

    static boolean reaches(ApiClient api, Installation installation) throws IOException {
        String path = Kind.SERVICE.path(installation.namespace(), Installation.WEBHOOK) + "?dryRun=All&fieldManager="
                + MANAGER;
        for (int i = 0; i < TRIES; i++) {
            try {
                api.patch(path, Map.of());
            } catch (ApiException e) {
                if (String.valueOf(e.getMessage()).contains(ANSWER)) {
                    return true;
                }
                throw e;
            }
        }
        return false;
    }
}

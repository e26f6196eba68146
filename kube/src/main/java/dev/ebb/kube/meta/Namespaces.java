package dev.ebb.kube.meta;

import dev.ebb.kube.ApiClient;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import java.io.IOException;
import java.util.Optional;

/** Looks namespaces up. */
public final class Namespaces {
    private Namespaces() {}

    /** Empty if the API server does not say. Whoever may view a namespace may get it. */
    public static Optional<Boolean> exists(ApiClient api, String name) {
        try {
            return Optional.of(Installation.isNamespace(name)
                    && api.find(Kind.NAMESPACE.path("", name)).exists());
        } catch (IOException _) {
            return Optional.empty();
        }
    }
}

package dev.ebb.inventory;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** The objects of one namespace by UID, those that are gone but still remembered too. */
final class NamespaceObjects {
    final Map<String, Pod> pods = new LinkedHashMap<>();
    final Map<String, Service> services = new HashMap<>();
    final Map<String, EndpointSlice> slices = new HashMap<>();
    final ServiceBackends backends = new ServiceBackends(pods.values());

    boolean isEmpty() {
        return pods.isEmpty() && services.isEmpty() && slices.isEmpty();
    }
}

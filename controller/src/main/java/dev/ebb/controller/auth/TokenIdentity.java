package dev.ebb.controller.auth;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Whose a token is, as the API server tells it.
 *
 * @param node the node of the pod to which the token is bound; empty if it is bound to none
 * @param confinedTo the one namespace that an owner's token may read, and it may do nothing else; null for any other token
 */
record TokenIdentity(
        String user,
        String uid,
        List<String> groups,
        Map<String, List<String>> extra,
        String node,
        @Nullable String confinedTo) {}

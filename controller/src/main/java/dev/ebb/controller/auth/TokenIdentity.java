package dev.ebb.controller.auth;

import java.util.List;
import java.util.Map;

/**
 * Whose a token is, as the API server tells it.
 *
 * @param node the node of the pod to which the token is bound; empty if it is bound to none
 */
record TokenIdentity(String user, String uid, List<String> groups, Map<String, List<String>> extra, String node) {}

package dev.ebb.inventory;

import dev.ebb.common.Address;
import java.util.List;
import java.util.Map;

/**
 * An EndpointSlice. Only a Service with no selector needs them; the pods of any other are found by their labels.
 *
 * @param ports the endpoints' port for each name of a Service port
 */
public record EndpointSlice(
        String uid, String namespace, String service, List<Address> addresses, Map<String, Integer> ports) {}

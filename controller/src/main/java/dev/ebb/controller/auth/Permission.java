package dev.ebb.controller.auth;

/**
 * A verb on one of the resources in the group {@code ebb.dev} that exist only for roles to name.
 *
 * @param namespace empty for all of them
 */
record Permission(String verb, String resource, String namespace) {
    static final String GROUP = "ebb.dev";
    static final Permission REPORT = new Permission("create", "reports", "");
    static final Permission COPY_STORE = new Permission("get", "stores", "");

    static Permission read(String namespace) {
        return new Permission("get", "maps", namespace);
    }

    @Override
    public String toString() {
        return verb + " " + resource + "." + GROUP
                + (namespace.isEmpty() ? " in all namespaces" : " in the namespace " + namespace);
    }
}

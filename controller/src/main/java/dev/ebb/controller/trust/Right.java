package dev.ebb.controller.trust;

/**
 * A verb on one of the resources in the group {@code ebb.dev} that exist only for roles to name.
 *
 * @param namespace empty for all of them
 */
record Right(String verb, String resource, String namespace) {
    static final String GROUP = "ebb.dev";
    static final Right REPORT = new Right("create", "reports", "");

    static Right read(String namespace) {
        return new Right("get", "maps", namespace);
    }

    @Override
    public String toString() {
        return verb + " " + resource + "." + GROUP
                + (namespace.isEmpty() ? " in all namespaces" : " in the namespace " + namespace);
    }
}

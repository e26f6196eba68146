package dev.ebb.controller.tls;

import dev.ebb.kube.Installation;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;

/**
 * The controller's certificate, for serving it on other connections than gRPC's. It follows each renewal.
 *
 * @param authorities those that a client has to trust, as PEM
 */
public record ServerTls(Installation installation, SSLContext context, Supplier<String> authorities) {}

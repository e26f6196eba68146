package dev.ebb.controller.auth;

import io.grpc.InsecureServerCredentials;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerCredentials;
import io.grpc.ServerInterceptor;
import java.util.function.Consumer;

/**
 * Who may connect, and what each may do. The checks run in the call's gRPC context, and refuse by throwing a
 * {@link io.grpc.StatusRuntimeException}.
 */
public interface AccessPolicy {
    /** No TLS and no checks. A server with this access listens on loopback only. */
    AccessPolicy LOOPBACK = new AccessPolicy() {
        @Override
        public ServerCredentials credentials() {
            return InsecureServerCredentials.create();
        }

        @Override
        public ServerInterceptor interceptor() {
            return new ServerInterceptor() {
                @Override
                public <Q, A> ServerCall.Listener<Q> interceptCall(
                        ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
                    return next.startCall(call, headers);
                }
            };
        }

        @Override
        public Consumer<String> requireAgent() {
            return _ -> {};
        }

        @Override
        public void requireRead(String namespace) {}

        @Override
        public void requireReplica() {}
    };

    ServerCredentials credentials();

    /** Runs before each call to the ingest and map services. */
    ServerInterceptor interceptor();

    /** The caller must be an agent. Returns the check that it is the agent of a given node, which never waits. */
    Consumer<String> requireAgent();

    /** The caller must be allowed to read this namespace, or all of them if it is empty. */
    void requireRead(String namespace);

    /** The caller must be another replica of the controller. */
    void requireReplica();
}

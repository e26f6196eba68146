/** The controller's gRPC services, and the threads that run it. */
@NullMarked
package dev.ebb.controller.grpc;

import org.jspecify.annotations.NullMarked;

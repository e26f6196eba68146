/** The controller's gRPC services, and the threads that run it. */
@NullMarked
package dev.ebb.controller.api;

import org.jspecify.annotations.NullMarked;

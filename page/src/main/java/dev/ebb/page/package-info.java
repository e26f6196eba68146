/** Serves the web page, and relays its questions to the gRPC API, which alone decides who may read what. */
@NullMarked
package dev.ebb.page;

import org.jspecify.annotations.NullMarked;

/** Makes, renews and publishes the controller's certificates. */
@NullMarked
package dev.ebb.controller.tls;

import org.jspecify.annotations.NullMarked;

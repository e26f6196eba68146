/** The controller's certificate, and who may call it: tokens and rights are checked with the Kubernetes API. */
@NullMarked
package dev.ebb.controller.trust;

import org.jspecify.annotations.NullMarked;

/** Who may call the controller. Tokens and rights are checked with the Kubernetes API. */
@NullMarked
package dev.ebb.controller.auth;

import org.jspecify.annotations.NullMarked;

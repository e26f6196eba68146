/** The rules as people meet them: where each stands, and how they steer one with their own credentials. */
@NullMarked
package dev.ebb.controller.steering;

import org.jspecify.annotations.NullMarked;

/** Checks requests, and refuses the bad ones. */
@NullMarked
package dev.ebb.controller.request;

import org.jspecify.annotations.NullMarked;

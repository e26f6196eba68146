/** What TCP and UDP ports share: limits, demands and activity. */
@NullMarked
package dev.ebb.waker.port;

import org.jspecify.annotations.NullMarked;

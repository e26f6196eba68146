/** Takes in the agents' reports, and posts what is new in them to the map. */
@NullMarked
package dev.ebb.controller.ingest;

import org.jspecify.annotations.NullMarked;

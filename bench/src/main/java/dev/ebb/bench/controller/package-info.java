/** The load of bench/controller: a large cluster in a real API server, and its agents. */
@NullMarked
package dev.ebb.bench.controller;

import org.jspecify.annotations.NullMarked;

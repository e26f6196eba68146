/** A real controller with many rules, against a real API server whose pods are played. */
@NullMarked
package dev.ebb.bench.rules;

import org.jspecify.annotations.NullMarked;

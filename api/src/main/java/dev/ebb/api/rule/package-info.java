/** The AutoStoppingRule: its spec, its status and its annotations. */
@NullMarked
package dev.ebb.api.rule;

import org.jspecify.annotations.NullMarked;

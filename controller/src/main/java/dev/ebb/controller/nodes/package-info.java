/** Packs pods onto nodes, to tell how many are needed. */
@NullMarked
package dev.ebb.controller.nodes;

import org.jspecify.annotations.NullMarked;

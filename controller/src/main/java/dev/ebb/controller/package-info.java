/** Wires the controller's parts together behind one lock, and answers queries from them. */
@NullMarked
package dev.ebb.controller;

import org.jspecify.annotations.NullMarked;

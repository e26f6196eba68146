/** From what an agent says of a call to the two peers of an edge, with the help of what the other agents have said. */
@NullMarked
package dev.ebb.controller.naming;

import org.jspecify.annotations.NullMarked;

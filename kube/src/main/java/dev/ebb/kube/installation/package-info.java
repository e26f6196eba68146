/** How a command or an agent reaches the controller of an installation. */
@NullMarked
package dev.ebb.kube.installation;

import org.jspecify.annotations.NullMarked;

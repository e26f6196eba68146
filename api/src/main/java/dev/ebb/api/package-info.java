/** What Ebb's custom resources share. The CustomResourceDefinitions are generated from the records below here. */
@NullMarked
package dev.ebb.api;

import org.jspecify.annotations.NullMarked;

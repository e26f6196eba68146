package dev.ebb.api;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Marks a list that may hold no item twice. With {@code keys}, those fields tell its items apart. */
@Retention(RetentionPolicy.RUNTIME)
public @interface UniqueItems {
    String[] keys() default {};
}

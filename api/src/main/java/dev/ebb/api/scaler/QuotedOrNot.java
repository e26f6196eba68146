package dev.ebb.api.scaler;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Marks a field that takes a string and any number, such as 0.5, which {@code int-or-string} refuses. */
@Retention(RetentionPolicy.RUNTIME)
public @interface QuotedOrNot {
    String NUMBER = "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)$";
    String QUANTITY = "^([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTP]i|[mkMGTP]|[eE][0-9]{1,2})?$";

    String pattern() default QUANTITY;

    int min() default 0;

    /** 0 for none. */
    int max() default 0;
}

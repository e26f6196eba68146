package dev.ebb.api;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Marks a field that holds a duration, such as {@code 1h30m}. */
@Retention(RetentionPolicy.RUNTIME)
@JacksonAnnotationsInside
@Size(max = 64)
@ValidationRule(
        value =
                "self.matches('^([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,8}s)?([0-9]{1,9}ms)?$') && self.matches('[1-9]')",
        message = "must be a duration above zero, such as 30s, 15m, 1h30m or 7d")
public @interface DurationText {}

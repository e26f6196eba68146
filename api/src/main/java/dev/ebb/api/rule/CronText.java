package dev.ebb.api.rule;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Marks a field that holds a cron time. The schema checks that its numbers are in range, and {@link Cron} finds what else is wrong. */
@Retention(RetentionPolicy.RUNTIME)
@JacksonAnnotationsInside
@Size(max = 128)
@ValidationRule(
        value = "self.matches('^" + CronText.MINUTE + " +" + CronText.HOUR + " +" + CronText.DAY + " +" + CronText.MONTH
                + " +" + CronText.WEEKDAY + "$')",
        message =
                "must be a cron time of five fields: minute (0-59), hour (0-23), day (1-31), month (1-12 or JAN-DEC) and weekday (0-7 or SUN-SAT)")
@interface CronText {
    String MINUTE = "([*]|[0-5]?[0-9])([-,]([0-5]?[0-9])|/[0-9]+)*";
    String HOUR = "([*]|[01]?[0-9]|2[0-3])([-,]([01]?[0-9]|2[0-3])|/[0-9]+)*";
    String DAY = "([*]|0?[1-9]|[12][0-9]|3[01])([-,](0?[1-9]|[12][0-9]|3[01])|/[0-9]+)*";
    String MONTH = "([*]|0?[1-9]|1[0-2]|[A-Za-z]{3})([-,](0?[1-9]|1[0-2]|[A-Za-z]{3})|/[0-9]+)*";
    String WEEKDAY = "([*]|[0-7]|[A-Za-z]{3})([-,]([0-7]|[A-Za-z]{3})|/[0-9]+)*";
}

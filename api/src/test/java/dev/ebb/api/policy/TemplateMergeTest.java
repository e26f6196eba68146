package dev.ebb.api.policy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.dataformat.yaml.YAMLMapper;

class TemplateMergeTest {
    private static Object json(String yaml) {
        return new YAMLMapper().readValue("{" + yaml + "}", Object.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # given                | present                          | template                   | result
            idleAfter: 1h          | idleAfter: 1h                    | idleAfter: 5m, wakeEvery: 1h | idleAfter: 5m, wakeEvery: 1h
            idleAfter: 1h, mode: A | idleAfter: 4h, mode: A           | idleAfter: 5m, mode: B     | idleAfter: 4h, mode: B
            selector: {}, mode: A  | selector: {}, mode: A, stopAnyway: [db] | selector: {}, mode: B | selector: {}, mode: B, stopAnyway: [db]
            ignore: [{port: 1}]    | ignore: [{port: 1}, {port: 2}]   | ignore: [{port: 3}]        | ignore: [{port: 2}, {port: 3}]
            ignore: [{port: 1}]    | ignore: [{port: 1}, {port: 2}]   | mode: B                    | ignore: [{port: 2}], mode: B
            stopAnyway: [a, b]     | stopAnyway: [b]                  | stopAnyway: [a, b, c]      | stopAnyway: [b, c]
            stopAnyway: [a], mode: A | mode: A                        | stopAnyway: [a], mode: A   | mode: A
            startOrder: [a, b]     | startOrder: [b, a]               | startOrder: [a, b]         | startOrder: [b, a]
            mode: A                | mode: A, waker: {healthPaths: [/x]} | waker: {holdFor: 1m}    | waker: {healthPaths: [/x], holdFor: 1m}
            waker: {holdFor: 1m}   | waker: {holdFor: 1m, healthPaths: [/x]} | mode: A             | waker: {healthPaths: [/x]}, mode: A
            """)
    void aRuleFollowsItsTemplateAndKeepsItsOwnersChanges(String given, String present, String template, String result) {
        TemplateMerge merge = TemplateMerge.of(json(given), json(present), json(template));

        assertThat(merge.spec()).isEqualTo(json(result));
        assertThat(TemplateMerge.of(merge.given(), merge.spec(), json(template)))
                .as("it then rests")
                .isEqualTo(merge);
    }

    @Test
    void aCureStaysThatThePolicyHasHadTooForAWhile() {
        Object cured = json("mode: A, stopAnyway: [db], keepAwake: {clockwork: false}");
        TemplateMerge promoted = TemplateMerge.of(json("mode: A"), cured, cured);

        assertThat(TemplateMerge.of(promoted.given(), promoted.spec(), json("mode: A"))
                        .spec())
                .isEqualTo(cured);
    }

    @Test
    void itsPatchRemovesWhatTheTemplateHasLost() {
        Object before = json("mode: A, wakeEvery: 1h, waker: {holdFor: 1m, maxHeld: 5}");

        assertThat(TemplateMerge.of(before, before, json("mode: A, waker: {maxHeld: 5}"))
                        .patch(before))
                .isEqualTo(json("mode: A, wakeEvery: null, waker: {holdFor: null, maxHeld: 5}"));
    }
}

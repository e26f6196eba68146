package dev.ebb.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.SpecChange;
import dev.ebb.api.rule.Wake;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WakeCureTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            GET  | /      | Acmewatch/2.1                               | waker.healthUserAgents: ["Acmewatch"]
            HEAD | /x     | Mozilla/5.0 (compatible; Examplebot/2.0)    | waker.healthUserAgents: ["Examplebot"]
            GET  | /ping  | curl/8.1                                    | waker.healthPaths: ["/ping"]
            GET  | /      | curl/8.1                                    | ''
            GET  | /      | Mozilla/5.0 (X11; Linux x86_64) Firefox/140 | ''
            POST | /hooks | Acmewatch/2.1                               | ''
            """)
    void theCureIsTheNarrowestThatTellsTheCallFromAPersons(String method, String path, String agent, String cure) {
        Optional<SpecChange> found = new Wake.Call("x", method, path, agent, false).cure();

        assertThat(found.map(SpecChange::text).orElse("")).isEqualTo(cure);
        assertThat(SpecChange.parse(cure)).isEqualTo(found);
    }
}

package dev.ebb.cli.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.common.base.Splitter;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

class TargetTest {
    @Command
    static final class Options {
        @Mixin
        NamespaceOptions namespaces;
    }

    private static Target parse(String words) {
        List<String> all = Splitter.on(' ').splitToList(words);
        Options options = new Options();
        new CommandLine(options).parseArgs(all.subList(1, all.size()).toArray(String[]::new));
        return Target.parse(all.getFirst(), options.namespaces, "job"::equals);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            web,                            '',   '',               web
            web -n shop,                    shop, '',               web
            web -n shop -A,                 '',   '',               web
            shop/web,                       shop, '',               web
            deploy/web,                     '',   Deployment,       web
            shop/deploy/api,                shop, Deployment,       api
            statefulsets.apps/db -n shop,   shop, StatefulSet,      db
            rollout.argoproj.io/web,        '',   rollout,          web
            autostoppingrule/shop,          '',   AutoStoppingRule, shop
            ns/shop,                        shop, '',               ''
            job/web,                        job,  '',               web
            job/web -n shop,                shop, Job,              web
            app/web -n app,                 app,  '',               web
            """)
    void anArgumentIsReadAsKubectlWouldUnlessItStartsWithANamespace(
            String words, String namespace, String kind, String name) {
        assertThat(parse(words)).isEqualTo(new Target(namespace, kind, name));
    }

    @ParameterizedTest
    @CsvSource({"a/b/c/d,is not NAME", "shop/,is not NAME", "shop/web -n other,name only one"})
    void aMalformedOneIsRefused(String words, String cause) {
        assertThatIllegalArgumentException().isThrownBy(() -> parse(words)).withMessageContaining(cause);
    }
}

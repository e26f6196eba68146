package dev.ebb.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MigrateTest {
    private static final String OLD = "ccm.harness.io/v1";
    private static final String NEEDS_DATA = "workloadName: web, dependencies: [{selector: {namespace: data}}]";
    private static final String WEB = "workloads: - kind: Deployment name: web";

    @TempDir
    private Path folder;

    private final StringBuilder cluster = new StringBuilder();
    private final StringBuilder rules = new StringBuilder();
    private String out;
    private String err;

    MigrateTest() {
        workload("shop", "Deployment", "web", "replicas: 2", "readyReplicas: 2");
        workload("shop", "Deployment", "api", "replicas: 1", "readyReplicas: 1");
        workload("data", "StatefulSet", "db", "replicas: 1", "readyReplicas: 1");
        workload("shop", "Deployment", "stopped", "replicas: 0", "replicas: 0");
        workload("shop", "Deployment", "broken", "replicas: 1", "replicas: 1");
        cluster.append("""
                ---
                {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {namespace: shop, name: door},
                 spec: {defaultBackend: {service: {name: router}}}}
                ---
                {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop, name: kept, annotations: {sleepmode.loft.sh/exclude: 'true'}}}
                """);
    }

    private void workload(String namespace, String kind, String name, String spec, String status) {
        cluster.append("""
                ---
                {apiVersion: apps/v1, kind: %2$s, metadata: {namespace: %1$s, name: %3$s},
                 spec: {%4$s, template: {metadata: {labels: {app: %3$s}}}}, status: {%5$s}}
                ---
                {apiVersion: v1, kind: Service, metadata: {namespace: %1$s, name: %3$s}, spec: {selector: {app: %3$s}, ports: [{port: 80}]}}
                """.formatted(namespace, kind, name, spec, status));
    }

    private void rule(String name, String spec) {
        rules.append(manifest(OLD, "shop", name, spec));
    }

    private static String manifest(String apiVersion, String namespace, String name, String spec) {
        return "---\n{apiVersion: %s, kind: AutoStoppingRule, metadata: {namespace: %s, name: '%s'}, spec: {%s}}\n"
                .formatted(apiVersion, namespace, name, spec);
    }

    /** Each new rule, such as {@code shop/web Enforce workloads: - kind: Deployment name: web}. */
    private List<String> made() {
        return Stream.of(out.replaceAll("\\s+", " ").replace("\"", "").split("--- ", -1))
                .skip(1)
                .map(each -> each.replaceFirst(
                                ".*? name: (\\S+) namespace: (\\S+) spec: (.*) idleAfter: \\S+ mode: (\\S+)",
                                "$2/$1 $4 $3")
                        .strip())
                .toList();
    }

    private int migrate(String... options) throws IOException {
        StringWriter results = new StringWriter();
        StringWriter notes = new StringWriter();
        Stream<String> files = Stream.of(
                "migrate",
                "--filename=" + Files.writeString(folder.resolve("rules.yaml"), rules),
                "--cluster=" + Files.writeString(folder.resolve("cluster.yaml"), cluster));
        int status = Ebb.commandLine("migrate")
                .setOut(new PrintWriter(results))
                .setErr(new PrintWriter(notes))
                .execute(Stream.concat(files, Stream.of(options)).toArray(String[]::new));
        out = results.toString();
        err = notes.toString();
        return status;
    }

    @Test
    void everyFieldIsCarriedOverOrListedAndASecondRunMakesNothing() throws IOException {
        rule("no", """
                service: {name: web, port: 80}, ingress: {name: door, controllerName: nginx}, idleTimeMins: 90,
                hideProgressPage: true, colour: red, dependencies: [{selector: {ruleName: back}, wait: 5},
                 {selector: {workload: {name: db, namespace: data, type: StatefulSet}}}, {selector: {ruleName: gone}}]""");
        rule(
                "back",
                "workloadName: api, workloadType: Deployment, dependencies: [{selector: {workload: {name: db, namespace: data}}}]");

        assertThat(migrate("--mode=Enforce")).isZero();

        assertThat(List.of(out.replaceAll("\\s+", " ").split("--- ", -1)))
                .map(each -> each.replace("apiVersion: ebb.dev/v1alpha1 kind: AutoStoppingRule metadata: ", "")
                        .replace("\"", "'")
                        .strip())
                .containsExactly(
                        "",
                        "name: db namespace: data spec: workloads: - kind: StatefulSet name: db idleAfter: 15m mode: Enforce allowDependants: - shop",
                        "name: back namespace: shop spec: workloads: - kind: Deployment name: api idleAfter: 15m mode: Enforce dependsOn: - namespace: data name: db",
                        "name: 'no' namespace: shop spec: workloads: - kind: Deployment name: web idleAfter: 1h30m mode: Enforce dependsOn: - name: back - namespace: data name: db waker: hidePage: true");
        assertThat(err)
                .contains(
                        "dropped service.port",
                        "dropped ingress:",
                        "the Ingress door does not lead to the Service web",
                        "dropped colour",
                        "dropped dependencies[0].wait",
                        "dropped dependencies[2]: the rule shop/gone was not converted");

        cluster.append(out);
        assertThat(migrate()).isZero();
        assertThat(out).isEmpty();
        assertThat(err).contains("skipped shop/no: Ebb's rule shop/no covers Deployment web already");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            service: {name: gone}                           | there is no Service gone
            service: {name: web, port: 81}                  | has no port 81
            service: {name: web}, ingress: {name: gone}     | there is no Ingress gone
            service: {name: web}, workloadName: api         | does not lead to Deployment api
            workloadName: web, workloadType: StatefulSet    | there is no StatefulSet web
            workloadName: web, workloadType: DaemonSet      | neither Deployment nor StatefulSet
            workloadName: stopped                           | start it first
            workloadName: broken                            | has no ready pod
            workloadName: kept                              | marked as excluded
            workloadName: web, idleTimeMins: -5             | idleTimeMins '-5'
            workloadName: web, dependencies: none           | dependencies is not a list
            workloadName: web, enabled: maybe               | enabled 'maybe' is neither true nor false
            workloadName: web, enabled: [false]             | enabled '[false]' is neither true nor false
            idleTimeMins: 5                                 | neither service.name nor workloadName
            """)
    void aRuleWhoseTargetIsMissingOrBrokenIsSkippedWithTheReason(String spec, String reason) throws IOException {
        rule("bad", spec);
        rule("good", "workloadName: api");
        assertThat(migrate()).isZero();
        assertThat(out).contains("good", "DryRun").doesNotContain("bad");
        assertThat(err.lines()).anyMatch(line -> line.startsWith("ebb: skipped shop/bad: ") && line.contains(reason));
    }

    @Test
    void twoRulesForOneWorkloadBecomeOneAndACycleIsBroken() throws IOException {
        rule("a", "workloadName: web, dependencies: [{selector: {ruleName: c}}]");
        rule("b", "service: {name: web}");
        rule("c", "workloadName: api, dependencies: [{selector: {ruleName: b}}]");
        assertThat(migrate()).isZero();
        assertThat(out).containsOnlyOnce("dependsOn");
        assertThat(err)
                .contains("skipped shop/b", "shop/c: dropped dependencies[0]: shop/a depends on this rule in turn");
    }

    @ParameterizedTest
    @CsvSource({
        "false, DryRun",
        "False, DryRun",
        "'\"false\"', DryRun",
        "no, DryRun",
        "N, DryRun",
        "OFF, DryRun",
        "true, Enforce",
        "Yes, Enforce",
        "y, Enforce",
        "on, Enforce"
    })
    void aDisabledRuleAndWhatOnlyItDependsOnStayInDryRun(String enabled, String mode) throws IOException {
        rule("web", NEEDS_DATA + ", enabled: " + enabled);
        assertThat(migrate("--mode=Enforce")).isZero();
        assertThat(made()).map(rule -> rule.split(" ", -1)[1]).containsExactly(mode, mode);
        assertThat(err).doesNotContain("dropped");
        assertThat(err.contains("shop/web: stays in DryRun: the old rule is disabled"))
                .isEqualTo(err.contains("in Enforce mode: 0; in DryRun mode: 2"))
                .isEqualTo(mode.equals("DryRun"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"off", "maybe"})
    void aDependencyDoesNotStopTheWorkloadOfADisabledRuleThatIsLeftBehind(String enabled) throws IOException {
        rule("web", NEEDS_DATA);
        cluster.append(manifest(OLD, "data", "db", "workloadName: db, enabled: " + enabled));
        assertThat(migrate("--mode=Enforce", "-n", "shop")).isZero();
        assertThat(made().getFirst()).startsWith("data/data DryRun");
        assertThat(err).contains("data/data: stays in DryRun: it may cover the workload of data/db");
    }

    @Test
    void dependenciesOnANamespaceAndOnItsWorkloadsShareOneRuleForAllOfIt() throws IOException {
        rule("a", NEEDS_DATA + ", enabled: no");
        rule("b", """
                workloadName: api,
                dependencies: [{selector: {workload: {name: db, namespace: data}}}, {selector: {namespace: data}}]""");
        assertThat(migrate("--mode=Enforce")).isZero();
        assertThat(made())
                .containsExactly(
                        "data/data Enforce selector: {} allowDependants: - shop",
                        "shop/a DryRun " + WEB + " dependsOn: - namespace: data name: data",
                        "shop/b Enforce workloads: - kind: Deployment name: api dependsOn: - namespace: data name: data");

        cluster.append(out);
        assertThat(migrate()).isZero();
        assertThat(out).isEmpty();
    }

    @Test
    void aNamespaceThatHasRulesIsDependedOnThroughThemAndOneForTheRest() throws IOException {
        for (String name : List.of("cache", "queue", "private", "ebb-waker")) {
            workload("data", "Deployment", name, "replicas: 1", "readyReplicas: 1");
        }
        String covers = "workloads: [{kind: Deployment, name: %s}], allowDependants: [%s]";
        cluster.append(manifest("ebb.dev/v1alpha1", "data", "queue", covers.formatted("queue", "shop")))
                .append(manifest("ebb.dev/v1alpha1", "data", "private", covers.formatted("private", "")))
                .append("""
                        ---
                        {kind: StatefulSet, metadata: {namespace: data, name: operated, ownerReferences: [{controller: true}]}}
                        """);
        rules.append(manifest(OLD, "data", "db", "workloadName: db"));
        rule("web", NEEDS_DATA);

        assertThat(migrate()).isZero();

        assertThat(made())
                .containsExactly(
                        "data/db DryRun workloads: - kind: StatefulSet name: db allowDependants: - shop",
                        "data/data-rest DryRun workloads: - kind: Deployment name: cache allowDependants: - shop",
                        "shop/web DryRun " + WEB + " dependsOn: - namespace: data name: data-rest"
                                + " - namespace: data name: queue - namespace: data name: db");
        assertThat(err).contains("dropped a part of dependencies[0]: Ebb's rule data/private lacks shop");
    }

    @Test
    void aRuleThatDependsOnItsOwnNamespaceDependsOnTheRestOfIt() throws IOException {
        rule("web", NEEDS_DATA.replace("data", "shop"));
        assertThat(migrate()).isZero();
        assertThat(made().getFirst()).contains("shop/shop-rest", "name: api").doesNotContain("web", "kept");
        assertThat(made().getLast()).endsWith(WEB + " dependsOn: - name: shop-rest");
        assertThat(err)
                .contains("shop/shop-rest: Deployment stopped has no replica")
                .doesNotContain("dropped");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            namespace: empty                      | empty has 0 Deployments and StatefulSets
            namespace: kube-system                | a part of the cluster itself
            namespace: No/Such                    | is not the name of a namespace
            namespace: data, labels: {tier: back} | is not a namespace alone
            ''                                    | is not a namespace alone
            """)
    void aDependencyThatNoRuleShouldStandForIsDroppedWithTheReason(String selector, String reason) throws IOException {
        workload("kube-system", "Deployment", "dns", "replicas: 1", "readyReplicas: 1");
        rule("web", NEEDS_DATA.replace("namespace: data", selector));
        assertThat(migrate()).isZero();
        assertThat(made()).containsExactly("shop/web DryRun " + WEB);
        assertThat(err.lines()).anyMatch(line -> line.contains("dropped dependencies[0]: ") && line.contains(reason));
    }

    @Test
    void objectsWithNoApiVersionAreFoundAndNamesakesOfOtherGroupsAreNot() throws IOException {
        rule("web", "service: {name: web}, ingress: {name: door}");
        rule("api", "workloadName: api");
        cluster.append(manifest("ebb.dev/v1alpha1", "shop", "mine", "workloads: [{kind: Deployment, name: api}]"));
        for (StringBuilder file : List.of(cluster, rules)) {
            file.replace(0, file.length(), file.toString().replaceAll("apiVersion: \\S+ ", ""));
        }
        cluster.insert(
                0, "{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {namespace: shop, name: web}}\n");

        assertThat(migrate()).isZero();

        assertThat(made()).containsExactly("shop/web DryRun " + WEB);
        assertThat(err).contains("Ebb's rule shop/mine covers Deployment api already");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kind: Deployment, metadata: {namespace: data} | a Deployment with no metadata.name
            kind: deployment, metadata: {name: cache}     | write it as Deployment
            metadata: {name: cache}                       | an object with no kind
            """)
    void anObjectThatWouldBeOverlookedOrMisnamedIsAFailure(String object, String cause) throws IOException {
        rule("web", NEEDS_DATA);
        cluster.append("---\n{" + object + "}\n");
        assertThat(migrate()).isEqualTo(1);
        assertThat(err).contains("cluster.yaml has", cause);
    }

    @Test
    void aClusterWithNoOldRuleLeftIsNoFailure() throws IOException {
        Path file = Files.writeString(folder.resolve("cluster.yaml"), cluster);
        StringWriter notes = new StringWriter();
        assertThat(Ebb.commandLine("migrate").setErr(new PrintWriter(notes)).execute("migrate", "--cluster=" + file))
                .isZero();
        assertThat(notes.toString()).contains("old rules read: 0");
    }

    @Test
    void aFileWithNoOldRuleOrThatIsNoYamlIsAFailure() throws IOException {
        rules.append(cluster);
        assertThat(migrate()).isEqualTo(1);
        assertThat(err).contains("no AutoStoppingRule of ccm.harness.io/v1 in those files");
        rules.append("---\n{a: [");
        assertThat(migrate()).isEqualTo(1);
        assertThat(err).contains("rules.yaml is not valid YAML at line");
    }

    @Test
    void aClusterFileIsReadAsByTheOtherCommands() throws IOException {
        rule("a", "service: {name: web}");
        rule("b", "workloadName: stopped");
        cluster.append(cluster.toString()).append("--- {kind: Deploymnet, metadata: {name: typo}}\n");
        workload("shop", "Deployment", "stopped", "replicas: 1", "readyReplicas: 1");

        assertThat(migrate()).isZero();
        assertThat(made()).as("of two with one name, the later counts").hasSize(2);
        assertThat(err).contains("ebb: warning: the cluster file", "was Deployment of apps/v1 meant?");

        cluster.append("--- {kind: Service, metadata: {namespace: shop, name: web}, spec: {ports: 80}}\n");
        assertThat(migrate()).isOne();
        assertThat(err.lines()).last().asString().contains("a bad Service 'web': ports is not a list");
    }
}

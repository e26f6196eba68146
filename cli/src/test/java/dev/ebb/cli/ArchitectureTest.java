package dev.ebb.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaModifier.NATIVE;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.ebb.controller.Controller;
import dev.ebb.controller.Observations;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiTransport;
import dev.ebb.operator.snapshot.NamespaceReader;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Idleness;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String BPF = "dev.ebb.bpf..";
    private static final String CLI = "dev.ebb.cli..";
    private static final JavaClasses EBB = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/dev/ebb/harness/"))
            .importPackages("dev.ebb");

    /** Each module's package, and those that it may use. */
    private static final Map<String, String> MODULES = Map.ofEntries(
            entry("v1", ""),
            entry("wire", "v1"),
            entry("testbed", ""),
            entry("bpf", ""),
            entry("common", "v1 wire"),
            entry("kube", "v1 wire common"),
            entry("api", "v1 wire common kube"),
            entry("inventory", "v1 wire common kube"),
            entry("daemon", "v1 wire common"),
            entry("waker", "v1 wire common daemon"),
            entry("page", "v1 wire common daemon"),
            entry("agent", "v1 wire common daemon bpf inventory"),
            entry("controller", "v1 wire common daemon kube api inventory"),
            entry("operator", "v1 wire common daemon kube api inventory controller"),
            entry("demo", "v1 wire common bpf inventory agent controller page testbed"),
            entry("example", "v1 wire"),
            entry("cli", "v1 wire common daemon bpf kube api inventory agent controller operator waker page demo"));

    private static final int MAX_FILES = 26;

    private static String module(JavaClass type) {
        return type.getPackageName().replaceFirst("^dev\\.ebb\\.(\\w+).*", "$1");
    }

    private static Stream<JavaClass> writtenByHand() {
        return EBB.stream()
                .filter(type -> type.isTopLevelClass()
                        && !module(type).equals("v1")
                        && !type.getSimpleName().equals("package-info"));
    }

    @Test
    void modulesDependOneWay() {
        assertThat(EBB.stream().map(ArchitectureTest::module).distinct())
                .containsExactlyInAnyOrderElementsOf(MODULES.keySet());
        MODULES.forEach((module, allowed) -> {
            Set<String> others = Sets.difference(
                    MODULES.keySet(), Set.copyOf(Splitter.on(' ').splitToList(allowed + " " + module)));
            noClasses()
                    .that()
                    .resideInAPackage("dev.ebb." + module + "..")
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(others.stream()
                            .map(each -> "dev.ebb." + each + "..")
                            .toArray(String[]::new))
                    .check(EBB);
        });
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.ebb.(**)").should().beFreeOfCycles().check(EBB);
    }

    @Test
    void noPackageOutgrowsOneJob() {
        assertThat(writtenByHand().collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting())))
                .allSatisfy((name, files) -> assertThat(files).as(name).isLessThanOrEqualTo(MAX_FILES));
    }

    @Test
    void noNameStandsForTwoThings() {
        assertThat(writtenByHand().map(JavaClass::getSimpleName)).doesNotHaveDuplicates();
    }

    @Test
    void decidingHasNoClientSocketLockOrThread() {
        noClasses()
                .that()
                .resideInAPackage("dev.ebb.operator..decide")
                .should()
                .dependOnClassesThat(
                        resideInAnyPackage("java.net..", "java.io..", "java.util.concurrent..", "io.fabric8..")
                                .or(belongToAnyOf(
                                        ApiClient.class,
                                        ApiTransport.class,
                                        NamespaceReader.class,
                                        Observations.class,
                                        Thread.class)))
                .check(EBB);
    }

    @Test
    void theOperatorKnowsTheControllerByOneInterface() {
        noClasses()
                .that()
                .resideInAPackage("dev.ebb.operator..")
                .should()
                .dependOnClassesThat(belongToAnyOf(Controller.class)
                        .or(resideInAnyPackage(
                                "dev.ebb.controller.auth", "dev.ebb.controller.grpc", "dev.ebb.controller.store")))
                .check(EBB);
    }

    @Test
    void nativeCodeIsOnlyInBpf() {
        noClasses()
                .that()
                .resideOutsideOfPackage(BPF)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.lang.foreign..", "me.bechberger..", "sun.misc..")
                .check(EBB);
        noMethods().should().haveModifier(NATIVE).check(EBB);
    }

    @Test
    void sqlIsOnlyInTheStore() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.ebb.controller.store")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql..", "org.sqlite..")
                .check(EBB);
    }

    @Test
    void onlyTheCliParsesArguments() {
        noClasses()
                .that()
                .resideOutsideOfPackage(CLI)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("picocli..")
                .check(EBB);
    }

    @Test
    void theCliPrintsResultsButMakesNone() {
        Set<Class<?>> results = Set.of(Edge.Builder.class, Idleness.Builder.class, Gap.Builder.class);
        noClasses()
                .that()
                .resideInAPackage(CLI)
                .should()
                .dependOnClassesThat(
                        describe("build a result", type -> results.stream().anyMatch(type::isEquivalentTo)))
                .check(EBB);
    }
}

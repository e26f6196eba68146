package dev.ebb.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaModifier.NATIVE;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Idleness;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String BPF = "dev.ebb.bpf..";
    private static final String CLI = "dev.ebb.cli..";
    private static final JavaClasses EBB = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.ebb");

    @Test
    void modulesDependOneWay() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture()
                .layer("testbed")
                .definedBy("dev.ebb.testbed..")
                .layer("bpf")
                .definedBy(BPF)
                .layer("proto")
                .definedBy("dev.ebb.v1..", "dev.ebb.wire..")
                .layer("inventory")
                .definedBy("dev.ebb.inventory..")
                .layer("agent")
                .definedBy("dev.ebb.agent..")
                .layer("controller")
                .definedBy("dev.ebb.controller..")
                .layer("waker")
                .definedBy("dev.ebb.waker..")
                .layer("monitor")
                .definedBy("dev.ebb.monitor..")
                .layer("page")
                .definedBy("dev.ebb.page..")
                .layer("demo")
                .definedBy("dev.ebb.demo..")
                .layer("example")
                .definedBy("dev.ebb.example..")
                .layer("cli")
                .definedBy(CLI)
                .whereLayer("testbed")
                .mayNotAccessAnyLayer()
                .whereLayer("testbed")
                .mayOnlyBeAccessedByLayers("demo")
                .whereLayer("bpf")
                .mayNotAccessAnyLayer()
                .whereLayer("proto")
                .mayNotAccessAnyLayer()
                .whereLayer("inventory")
                .mayOnlyAccessLayers("proto")
                .whereLayer("agent")
                .mayOnlyAccessLayers("bpf", "proto", "inventory")
                .whereLayer("controller")
                .mayOnlyAccessLayers("proto", "inventory")
                .whereLayer("waker")
                .mayOnlyAccessLayers("proto")
                .whereLayer("monitor")
                .mayOnlyAccessLayers("proto", "inventory", "agent", "controller")
                .whereLayer("page")
                .mayOnlyAccessLayers("proto")
                .whereLayer("example")
                .mayOnlyAccessLayers("proto")
                .whereLayer("example")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("cli")
                .mayNotBeAccessedByAnyLayer()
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
    void sqlIsOnlyInTheController() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.ebb.controller..")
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

    @Test
    void theCliOffersNothingButItsMainClass() {
        classes()
                .that()
                .resideInAPackage(CLI)
                .and()
                .areTopLevelClasses()
                .and()
                .arePublic()
                .should()
                .be(Ebb.class)
                .check(EBB);
    }
}

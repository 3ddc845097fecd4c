package io.github.redislock;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final String ROOT = "io.github.redislock";
    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("fixtures"))
            .importPackages(ROOT);

    @Test
    void importsPointFromTheFrontsToTheStore() {
        List<String> stages =
                List.of("aop", "front", "transaction", "scope", "queue", "lease", "store", "link", "time");
        for (int i = 1; i < stages.size(); i++) {
            String[] above = stages.subList(0, i).stream()
                    .map(stage -> ROOT + ".internal." + stage + "..")
                    .toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAPackage(ROOT + ".internal." + stages.get(i) + "..")
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(above)
                    .check(LIBRARY);
        }
    }

    @Test
    void thereIsNoPackageCycle() {
        SlicesRuleDefinition.slices()
                .matching("io.github.(**)")
                .should()
                .beFreeOfCycles()
                .check(LIBRARY);
    }

    @Test
    void thePublicApiShowsNoInternalType() {
        assertThat(LIBRARY.stream()
                        .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC)
                                && !type.getPackageName().matches(".*\\.(internal|autoconfigure).*"))
                        .flatMap(type -> type.getCodeUnits().stream())
                        .filter(unit -> unit.getModifiers().contains(JavaModifier.PUBLIC)
                                || unit.getModifiers().contains(JavaModifier.PROTECTED))
                        .map(unit -> unit.getRawReturnType().getName() + " " + unit.getFullName()))
                .isNotEmpty()
                .noneMatch(signature -> signature.contains(".internal."));
    }

    @ParameterizedTest
    @CsvSource({
        "io.lettuce.., internal.link.driver",
        "io.netty.., internal.link.driver",
        "redis.clients.., internal.link.driver",
        "org.redisson.., internal.link.driver",
        "reactor.., reactor internal.aop internal.web internal.link.driver",
        "net.javacrumbs.shedlock.., shedlock",
        "org.springframework.integration.., integration",
        "org.springframework.cache.., cache",
        "org.springframework.web.., internal.web",
        "jakarta.servlet.., internal.web",
        "org.hibernate.., internal.jpa",
        "org.mybatis.., internal.mybatis",
        "org.springframework.jdbc.., internal.jdbc internal.guard",
        "io.micrometer.., internal.micrometer",
        "org.springframework.aop.., internal.aop autoconfigure",
        "org.springframework.transaction.., transaction internal.transaction internal.jdbc internal.guard internal.jpa reactor autoconfigure",
        "org.springframework.boot.actuate.., internal.actuator",
        "org.springframework.boot.., autoconfigure internal.actuator internal.micrometer internal",
    })
    void anOptionalLibraryStaysInItsPackages(String library, String packages) {
        String[] allowed = Arrays.stream(packages.split(" "))
                .map(name -> ROOT + "." + name)
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideOutsideOfPackages(allowed)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .check(LIBRARY);
    }

    @Test
    void anIntegrationKnowsNoStageOfTheEngine() {
        noClasses()
                .that()
                .resideInAnyPackage(ROOT + ".cache", ROOT + ".integration", ROOT + ".leader", ROOT + ".shedlock")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(ROOT + ".internal.*..")
                .check(LIBRARY);
    }

    @Test
    void thePublicSurfaceGrowsOnlyOnPurpose() {
        assertThat(LIBRARY.stream()
                        .filter(type ->
                                type.isTopLevelClass() && type.getModifiers().contains(JavaModifier.PUBLIC))
                        .filter(type -> !type.getPackageName().matches(".*\\.(internal|autoconfigure).*"))
                        .map(JavaClass::getSimpleName))
                .containsExactlyInAnyOrder(
                        "Candidacy",
                        "IntegrationLockRegistry",
                        "LeaderDeposedEvent",
                        "LeaderElectedEvent",
                        "LeaderElection",
                        "LeaderListener",
                        "Lease",
                        "LockAction",
                        "LockBusyException",
                        "LockCallback",
                        "LockHolder",
                        "LockInterruptedException",
                        "LockLostException",
                        "LockLostAfterWorkException",
                        "LockNameMapper",
                        "LockUnavailableException",
                        "LockingCacheManager",
                        "ReactorLocks",
                        "RedisLock",
                        "RedisLockConnectionFactory",
                        "RedisLockException",
                        "RedisLockOperations",
                        "RedisLockSettings",
                        "RedisLockTemplate",
                        "RedisLockTransactionListener",
                        "RedisLocked",
                        "ReplicaAck",
                        "ShedLockProvider");
    }
}

package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.eventually;
import static dev.ebb.cluster.Scaled.LARGE;
import static dev.ebb.cluster.Scaled.SHRINK;
import static dev.ebb.cluster.Scaled.SMALL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Scalers on each kind of workload but Deployments, and within a namespace's own limits. */
abstract class KindChecks extends Checks {
    private static final String NS = "kinds";
    private static final String BOUNDED = "bounded";

    KindChecks(Lab lab) {
        super(lab);
    }

    private static App app(String name) {
        return new App(name, "node1", App.WAIT).container(LARGE);
    }

    /** Nothing makes pods for a Herd, so the test is its operator. */
    @BeforeAll
    void start() {
        cluster.apply(
                NS,
                app("stateful").as("StatefulSet", "{}"),
                app("daemon").as("DaemonSet", "{}"),
                app("job")
                        .pod("restartPolicy: Never")
                        .as("Job", "{apiVersion: batch/v1, spec: {manualSelector: true}}"),
                app("cron").cronJob(),
                app("herd").as("Herd", "apiVersion: example.com/v1"),
                app("flock").barePod());
        cluster.kubectl(NS, "create", "job", "cron-1", "--from=cronjob/cron");
        String owner =
                "ownerReferences: [{apiVersion: example.com/v1, kind: Herd, name: herd, controller: true, uid: %s}]"
                        .formatted(cluster.field(NS, "herd/herd", ".metadata.uid"));
        cluster.apply(NS, app("herd").metadata(owner).barePod());
        cluster.apply(
                BOUNDED,
                "{apiVersion: v1, kind: LimitRange, metadata: {name: floor}, spec: {limits: [{type: Container, min: {memory: 80Mi}}]}}",
                "{apiVersion: v1, kind: ResourceQuota, metadata: {name: tight}, spec: {hard: {requests.cpu: 220m}}}",
                app("web").deployment());
    }

    @AfterAll
    void end() {
        cluster.lab().kubectl("delete", "namespace", NS, BOUNDED, "--wait=false");
    }

    private Scaled scaled(String name, String target) {
        return new Scaled(cluster, NS, name, target);
    }

    private void shrinksInPlace(Scaled scaled) {
        String container = scaled.containerId();
        scaled.scale("InPlaceOrRecreate", SHRINK).awaitRecommended();
        scaled.awaitShrunk();
        assertThat(scaled.containerId()).isEqualTo(container);
    }

    private void shrinksItsTemplate(Scaled scaled, String mode, String resource) {
        scaled.scale(mode, SHRINK).awaitRecommended();
        eventually(() -> assertThat(scaled.template(resource))
                .as(() -> scaled.status(""))
                .isEqualTo(SMALL));
    }

    @Test
    void aStatefulSetRollsOut() {
        Scaled stateful = scaled("stateful", "apiVersion: apps/v1, kind: StatefulSet");
        shrinksItsTemplate(stateful, "Auto", "statefulset");
        stateful.awaitShrunk();
    }

    @Test
    void aDaemonSetIsResized() {
        shrinksInPlace(scaled("daemon", "apiVersion: apps/v1, kind: DaemonSet"));
    }

    @Test
    void aJobCanOnlyBeResized() {
        Scaled job = scaled("job", "apiVersion: batch/v1, kind: Job");
        job.scale("Auto", SHRINK).awaitRecommended();
        job.await("NoTemplate");
        shrinksInPlace(job);
    }

    @Test
    void aCronJobsNextJobsGetTheSizesAndTheRunningOneIsLeftAlone() {
        Scaled cron = scaled("cron", "apiVersion: batch/v1, kind: CronJob");
        String pod = cron.pod(".spec");
        shrinksItsTemplate(cron, "InPlaceOrRecreate", "cronjob");
        assertThat(cron.pod(".spec")).isEqualTo(pod);
    }

    @Test
    void aCustomKindThatEbbMayWriteHasItsTemplateChanged() {
        shrinksItsTemplate(scaled("herd", "apiVersion: example.com/v1, kind: Herd"), "Auto", "herd");
    }

    @Test
    void aCustomKindThatEbbCannotReadIsResizedByItsPodSelector() {
        Scaled unread = scaled("flock", "apiVersion: example.org/v1, kind: Flock");
        unread.scale("InPlaceOrRecreate", SHRINK).await("TargetNotFound");
        assertThat(unread.status(".message")).contains("rbac.ownerKinds");
        shrinksInPlace(scaled("flock", unread.target() + ", podSelector: {matchLabels: {app: flock}}"));
    }

    @Test
    void aRolloutWaitsForRoomInTheQuotaAndKeepsToTheLimitRange() {
        Scaled web = Scaled.deployment(cluster, BOUNDED, "web");
        String before = web.template("deployment");
        web.scale("Auto", SHRINK).awaitRecommended();
        web.await("Quota");
        assertThat(web.template("deployment")).isEqualTo(before);

        cluster.kubectl(BOUNDED, "delete", "resourcequota/tight");

        eventually(() -> assertThat(web.pod(".spec.containers[0].resources.requests"))
                .isEqualTo("{\"cpu\":\"50m\",\"memory\":\"80Mi\"}"));
    }
}

package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.SYSTEM;
import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.browser.Browser;
import dev.ebb.browser.Served;
import dev.ebb.harness.Lab;
import dev.ebb.v1.Application;
import dev.ebb.v1.GetApplicationsResponse;
import dev.ebb.v1.Peer;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Two copies of a shop behind one Traefik, which find their parts through one CoreDNS, as the page shows them. */
abstract class PageChecks extends Checks {
    private static final List<String> SHOPS = List.of("shop-a", "shop-b");

    /** By namespace. An application keeps its first name, which depends on what the controller saw first. */
    private final Map<String, String> ids = new HashMap<>();

    private Browser browser;

    PageChecks(Lab lab) {
        super(lab);
    }

    @BeforeAll
    void openShops() {
        for (String shop : SHOPS) {
            cluster.apply(
                    shop,
                    tier("web", "api." + shop),
                    tier("api", "db." + shop),
                    new App("db", "node1", App.SERVE).service().deployment(),
                    Shared.ingress(shop + ".test", "web"));
        }
        SHOPS.forEach(shop -> eventually(() -> visit(shop)));
    }

    /** Answers each request with what the next tier answers, which it finds by name. */
    private static String tier(String name, String next) {
        String script = """
                cd /tmp; mkdir cgi-bin
                printf '#!/bin/sh\\necho; exec wget -qO- http://%s.svc.cluster.local\\n' >cgi-bin/index.cgi
                chmod +x cgi-bin/index.cgi; exec httpd -f -p 8080""".formatted(next);
        return new App(name, "node2", script)
                .pod("{dnsPolicy: None, dnsConfig: {nameservers: [%s]}}".formatted(Shared.DNS))
                .service()
                .deployment();
    }

    private void visit(String shop) {
        assertThat(cluster.onHost("outside", "curl -sS -m 2 -H 'Host: %s.test' %s".formatted(shop, Shared.INGRESS)))
                .contains("hello");
    }

    /** A page whose server has stopped goes on logging errors, which are not the next test's. */
    @BeforeEach
    void openBrowser() {
        browser = new Browser();
    }

    @AfterEach
    void closeBrowser() {
        browser.close();
    }

    @AfterAll
    void closeShops() {
        cluster.lab().kubectl("delete", "namespace", "shop-a", "shop-b", "--wait=false");
    }

    @Test
    void twoCopiesAreTwoApplicationsAndThePageShowsOneGoingIdleWithoutAReload() throws IOException {
        eventually(() -> {
            GetApplicationsResponse answer =
                    ebb.ask(GetApplicationsResponse.newBuilder(), "apps").build();
            assertThat(answer.getApplicationsList())
                    .filteredOn(application -> SHOPS.contains(application.getNamespace()))
                    .map(PageChecks::describe)
                    .containsExactly("shop-a [api, db, web] on [coredns]", "shop-b [api, db, web] on [coredns]");
            answer.getApplicationsList().forEach(each -> ids.put(each.getNamespace(), each.getId()));
            assertThat(answer.getSharedList())
                    .map(shared -> shared.getWorkload().getName())
                    .contains("traefik", "coredns");
        });

        try (Served ui = new Served(new ProcessBuilder(
                Ebb.COMMAND, "ui", "--kubeconfig=" + cluster.lab().kubeconfig()))) {
            browser.open(ui.address().replace("tab=overview", "search=shop-&after=6s"));
            browser.run("window.neverReloaded = true");
            eventually(() -> {
                SHOPS.forEach(this::visit);
                assertThat(SHOPS).map(this::state).allMatch(state -> state.startsWith("active"));
                assertThat(browser.boxes().get(ids.get("shop-b")))
                        .containsExactlyInAnyOrder("shop-b.test", "web", "api", "db");
            });
            assertThat(browser.boxes().get("Shared")).containsExactlyInAnyOrder("shared/traefik", "shared/coredns");

            eventually(() -> {
                visit("shop-a");
                assertThat(state("shop-b")).startsWith("idle");
                assertThat(state("shop-a")).startsWith("active");
            });

            assertThat(browser.run("return window.neverReloaded")).isEqualTo(true);
            assertThat(browser.errors()).isEmpty();
            browser.screenshot(Lab.ROOT.resolve("lab/tests/target/page/two-shops.png"));
        }
    }

    @Test
    void theControllersOwnPageShowsOnlyWhatATokenMayRead() throws IOException {
        cluster.kubectl(
                "shop-a",
                "create",
                "rolebinding",
                "view",
                "--clusterrole=ebb-viewer",
                "--serviceaccount=shop-a:default");
        String token = cluster.kubectl("shop-a", "create", "token", "default", "--audience=ebb");
        try (Served forward = new Served(new ProcessBuilder(
                Shared.TOOLS.resolve("kubectl").toString(),
                "--kubeconfig=" + cluster.lab().kubeconfig(),
                "--namespace=" + SYSTEM,
                "port-forward",
                "--address=127.0.0.1",
                "ebb-controller-0",
                ":7480"))) {
            browser.open("https://" + forward.address());
            browser.awaitText(".notice", "Ebb doesn't know who you are");

            browser.type("#token", token.strip(), Keys.ENTER);
            browser.awaitText(".notice", "may not get maps.ebb.dev in all namespaces");

            browser.type("#namespace", "shop-a", Keys.ENTER);
            Browser.eventually(() -> assertThat(browser.boxes().values())
                    .anyMatch(cards -> cards.containsAll(List.of("shop-a.test", "web", "api", "db"))));
            assertThat(browser.text("body")).doesNotContain("shop-b");

            browser.open("https://" + forward.address() + "/?namespace=shop-b");
            browser.awaitText(".notice", "may not get maps.ebb.dev in the namespace shop-b");
        }
    }

    private String state(String shop) {
        return browser.caption("application:" + ids.get(shop));
    }

    private static String describe(Application application) {
        return "%s %s on %s"
                .formatted(
                        application.getNamespace(),
                        names(application.getWorkloadsList()),
                        names(application.getDependsOnList()));
    }

    private static List<String> names(List<Peer> peers) {
        return peers.stream().map(Peer::getName).sorted().toList();
    }
}

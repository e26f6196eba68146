package dev.ebb.controller;

import static dev.ebb.controller.request.RequestValidator.require;

import dev.ebb.api.rule.Rule;
import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.controller.apps.Applications;
import dev.ebb.controller.cost.PriceList;
import dev.ebb.controller.diagnosis.Diagnoser;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.controller.request.RequestValidator;
import dev.ebb.kube.Installation;
import dev.ebb.v1.Application;
import dev.ebb.v1.AutoStoppingRule;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetActivityRequest;
import dev.ebb.v1.GetActivityResponse;
import dev.ebb.v1.GetApplicationsRequest;
import dev.ebb.v1.GetApplicationsResponse;
import dev.ebb.v1.GetDiagnosesRequest;
import dev.ebb.v1.GetDiagnosesResponse;
import dev.ebb.v1.GetExplanationRequest;
import dev.ebb.v1.GetExplanationResponse;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetRecommendationsRequest;
import dev.ebb.v1.GetRecommendationsResponse;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Prices;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Answers a controller's questions about applications. Bad ones are met with a {@link RequestRefused}. */
public final class ApplicationQueries {
    static final int MAX_STEPS = 3_000_000;

    private static final int USUAL_STEPS = 200;

    private final Controller controller;
    private final Applications applications;
    private final Supplier<Diagnoser> diagnoser;

    ApplicationQueries(Controller controller, Applications applications, Supplier<Diagnoser> diagnoser) {
        this.diagnoser = diagnoser;
        this.controller = controller;
        this.applications = applications;
    }

    public GetApplicationsResponse getApplications(GetApplicationsRequest request) {
        return applications.list(
                wanted(request.getFilter()), RequestValidator.window(request.hasIdleAfter(), request.getIdleAfter()));
    }

    /** {@code rules} are the namespace's. */
    public GetDiagnosesResponse getDiagnoses(GetDiagnosesRequest request, List<Rule> rules) {
        String namespace = request.getNamespace();
        require(Installation.isNamespace(namespace), "a diagnosis needs the name of a namespace");
        RequestValidator.text(request.getRule(), request.getApplication());
        Duration window = RequestValidator.window(request.hasIdleAfter(), request.getIdleAfter());
        boolean whole = request.getRule().isEmpty() && request.getApplication().isEmpty();
        List<Rule> named = rules.stream()
                .filter(rule -> whole || rule.name().equals(request.getRule()))
                .toList();
        List<Application> found = applications
                .list(wanted(Filter.newBuilder().setNamespace(namespace).build()), window)
                .getApplicationsList()
                .stream()
                .filter(each -> whole || (named.isEmpty() && each.getName().equals(request.getApplication())))
                .toList();
        if (named.isEmpty() && found.isEmpty()) {
            String name = request.getRule().isEmpty() ? request.getApplication() : request.getRule();
            throw new RequestRefused(
                    RequestRefused.Reason.NOT_FOUND,
                    "the namespace " + namespace + " has no rule or application" + (whole ? "" : " " + name)
                            + ": ebb rules and ebb apps list them");
        }
        Diagnoser now = diagnoser.get();
        GetDiagnosesResponse.Builder response = GetDiagnosesResponse.newBuilder();
        rules.stream()
                .filter(rule -> named.contains(rule) || found.stream().anyMatch(each -> overlaps(rule, each)))
                .forEach(rule -> response.addDiagnoses(now.of(rule)));
        found.stream()
                .filter(each -> rules.stream().noneMatch(rule -> overlaps(rule, each)))
                .forEach(each -> response.addDiagnoses(now.of(each, applications.covered(each), window)));
        return response.build();
    }

    private static boolean overlaps(Rule rule, Application application) {
        return !Collections.disjoint(rule.workloads(), application.getWorkloadsList());
    }

    /** {@code rules} are those that exist. */
    public GetRecommendationsResponse getRecommendations(
            GetRecommendationsRequest request, List<AutoStoppingRule> rules) {
        Prices.Builder given = Prices.newBuilder();
        if (request.hasCpuPrice()) {
            given.setCpu(request.getCpuPrice());
        }
        if (request.hasMemoryPrice()) {
            given.setMemory(request.getMemoryPrice());
        }
        return applications.recommend(
                wanted(request.getFilter()),
                controller.costs().prices(given.build()).overall(),
                rules);
    }

    /** The workloads that would be asleep now, if each application that can have a rule enforced one. */
    public Set<Peer> wouldSleep() {
        Set<Peer> idle = applications.idle(RequestValidator.DEFAULT_IDLE_AFTER);
        return applications.recommend(idle::contains, PriceList.NONE, List.of()).getRecommendationsList().stream()
                .flatMap(each -> each.getRuleWorkloadsList().stream())
                .filter(idle::contains)
                .collect(Collectors.toSet());
    }

    /** From what GetMap and GetIdleness tell a viewer of the workload's namespace. */
    public GetExplanationResponse getExplanation(GetExplanationRequest request) {
        Peer asked = request.getWorkload();
        require(
                !asked.getNamespace().isEmpty() && !asked.getName().isEmpty(),
                "a workload needs a namespace and a name");
        RequestValidator.text(asked.getGroup(), asked.getKind(), asked.getNamespace(), asked.getName());
        Filter filter = Filter.newBuilder()
                .setNamespace(asked.getNamespace())
                .setWorkload(asked.getName())
                .build();
        GetIdlenessRequest.Builder question = GetIdlenessRequest.newBuilder().setFilter(filter);
        if (request.hasIdleAfter()) {
            question.setIdleAfter(request.getIdleAfter());
        }
        Idleness found = only(
                asked, controller.mapQueries().getIdleness(question.build()).getWorkloadsList());
        return applications.explain(
                Peers.of(found.getGroup(), found.getKind(), found.getNamespace(), found.getName()),
                found,
                controller
                        .mapQueries()
                        .getMap(GetMapRequest.newBuilder().setFilter(filter).build()));
    }

    private static Idleness only(Peer asked, List<Idleness> namesakes) {
        List<Idleness> found = namesakes.stream()
                .filter(each -> asked.getKind().isEmpty() || asked.getKind().equalsIgnoreCase(each.getKind()))
                .filter(each -> asked.getGroup().isEmpty() || asked.getGroup().equals(each.getGroup()))
                .toList();
        String name = asked.getNamespace() + "/" + asked.getName();
        if (found.isEmpty()) {
            String kind = asked.getKind().isEmpty() ? "workload" : asked.getKind();
            throw new RequestRefused(
                    RequestRefused.Reason.NOT_FOUND,
                    "there is no " + kind + " " + name + ": ebb idle lists the workloads");
        }
        require(
                found.size() == 1,
                name + " is ambiguous: ask for "
                        + found.stream()
                                .map(each -> each.getNamespace() + "/" + each.getKind() + "/" + each.getName())
                                .collect(Collectors.joining(" or ")));
        return found.getFirst();
    }

    public GetActivityResponse getActivity(GetActivityRequest request) {
        Duration span = request.hasSpan() ? withinAWeek("span", request.getSpan()) : Duration.ofDays(1);
        int minutes = (int) Math.ceilDiv(span.toNanos(), Duration.ofMinutes(1).toNanos());
        int step = Math.ceilDiv(minutes, USUAL_STEPS);
        if (request.hasStep()) {
            Duration given = withinAWeek("step", request.getStep());
            step = (int) given.toMinutes();
            require(given.equals(Duration.ofMinutes(step)), "step must be whole minutes");
        }
        int steps = Math.ceilDiv(minutes, step);
        Predicate<Peer> wanted = wanted(request.getFilter());
        if ((long) steps * applications.timelines(wanted) > MAX_STEPS) {
            throw new RequestRefused(
                    RequestRefused.Reason.TOO_MUCH,
                    "an answer has at most " + MAX_STEPS + " steps: filter by namespace, or take a longer step");
        }
        return applications.activity(wanted, steps, step);
    }

    private static Duration withinAWeek(String field, com.google.protobuf.Duration given) {
        require(
                RequestValidator.isAge(given)
                        && Times.duration(given).isPositive()
                        && Times.duration(given).compareTo(Applications.WEEK) <= 0,
                field + " must be above zero, and at most 7d");
        return Times.duration(given);
    }

    private Predicate<Peer> wanted(Filter filter) {
        controller.requireReady();
        return controller.filter(filter)::has;
    }
}

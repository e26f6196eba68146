package dev.ebb.api.rule;

import com.fasterxml.jackson.annotation.JsonGetter;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.ebb.api.UniqueItems;
import dev.ebb.kube.Installation;
import dev.ebb.kube.meta.Condition;
import io.fabric8.generator.annotation.Required;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A rule's status. */
public record RuleStatus(
        Phase phase,

        @JsonPropertyDescription("When the phase began. Absent if no controller has acted on the rule.") @Nullable
        Instant since,

        @JsonPropertyDescription("Why it is in this phase.") String reason,
        String message,
        long observedGeneration,
        @UniqueItems(keys = "type") List<Condition> conditions,

        @JsonPropertyDescription("What the rule covers and, unless it is awake, what a wake restores.")
        List<Member> workloads,

        @JsonPropertyDescription("What the rule covers, but can't stop safely.")
        List<LeftRunning> leftRunning,

        @JsonPropertyDescription("Each reason why it could not be woken whole, and so is not stopped.")
        List<Blocker> blockers,

        @JsonPropertyDescription("What ended its last five stops or sleeps, the latest first.")
        List<Wake> wakes,

        @JsonPropertyDescription("The Service ports that lead to the waker.")
        List<Route> routes,

        @JsonPropertyDescription("What last restarted the timer, other than use.") @Nullable
        Timer timer,

        @JsonPropertyDescription("Why no stop is tried for a while.") @Nullable
        Pause pause,

        @JsonPropertyDescription("The last value of the annotation ebb.dev/request that was acted on.")
        String request,

        @JsonPropertyDescription("The keep-awake that ends once a requested sleep has begun.") @Nullable
        Instant waivedKeepAwake,

        @JsonPropertyDescription("The last value of the annotation ebb.dev/last-touch that was acted on.")
        String touch,

        @Nullable Scheduled schedule,

        @JsonPropertyDescription("The disuse that has been counted toward deleteAfter.") @Nullable
        DisuseCount deletion,

        @JsonPropertyDescription(
                "What its sleeps have added up to until asOf. From then on, cpus and memoryGiB are free.")
        Savings saved,

        @JsonPropertyDescription("The same for the sleeps that DryRun left out.")
        Savings wouldHaveSaved) {
    /** A condition that is there, and False, while something has not come up since the last wake. */
    public static final String WOKEN = "Woken";

    /** One that is there, and False, while the waker would cost more than a sleep frees. */
    public static final String PAYS = "Pays";

    public RuleStatus {
        phase = Objects.requireNonNullElse(phase, Phase.AWAKE);
        saved = Objects.requireNonNullElse(saved, Savings.NOTHING);
        wouldHaveSaved = Objects.requireNonNullElse(wouldHaveSaved, Savings.NOTHING);
    }

    /** The names of those that its routes lead to. */
    public List<String> wakers() {
        return routes.stream().map(Route::waker).distinct().toList();
    }

    /** A Service's port, by name, and the waker's port that stands in for it. */
    public record Route(
            @Required String service,
            String name,
            String protocol,

            @JsonPropertyDescription("The Deployment that stands in for the Service.")
            String waker,

            @JsonPropertyDescription("The waker's.") @Required
            int port,

            @JsonPropertyDescription("The name under which the waker's pod declares its port, if it must.")
            String portName,

            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean scrape,

            @JsonPropertyDescription("New pods are kept out of the Service until they take connections.")
            @JsonInclude(JsonInclude.Include.NON_DEFAULT)
            boolean held) {
        public Route {
            waker = Installation.WAKERS.contains(waker) ? waker : Installation.WAKER;
        }

        public Route holding(boolean hold) {
            return new Route(service, name, protocol, waker, port, portName, scrape, hold);
        }

        /** Its port on its waker, as a pod's named ports. */
        public Map<String, Integer> namedPorts() {
            return portName.isEmpty() ? Map.of() : Map.of(portName, port);
        }
    }

    public record Blocker(String reason, String message) {}

    public record Timer(
            Instant at,
            String cause,

            @JsonPropertyDescription("A digest of the workloads' templates.")
            String revision) {}

    public record Scheduled(
            @JsonPropertyDescription("Awake outside its windows, and else Asleep or Forced.")
            String state,

            @Nullable Instant nextChange,
            String nextState) {
        public static Scheduled of(Schedule.Position position) {
            return position.next() instanceof Schedule.Change next
                    ? new Scheduled(position.state().text, next.at(), next.to().text)
                    : new Scheduled(position.state().text, null, "");
        }
    }

    public record Pause(
            Instant until,
            String reason,
            String message,

            @JsonPropertyDescription("Who scaled it up during its last sleep.")
            String manager,

            long generation) {}

    @JsonGetter("saved")
    @Nullable
    Savings savedIfAny() {
        return saved.equals(Savings.NOTHING) ? null : saved;
    }

    @JsonGetter("wouldHaveSaved")
    @Nullable
    Savings wouldHaveSavedIfAny() {
        return wouldHaveSaved.equals(Savings.NOTHING) ? null : wouldHaveSaved;
    }
}

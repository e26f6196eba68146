package dev.ebb.kube.meta;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An object's conditions as they are being changed, and the Events that go with that. */
public final class Conditions {
    private final Map<String, Condition> byType = new LinkedHashMap<>();
    private final List<Event> events = new ArrayList<>();
    private final Instant now;

    public Conditions(List<Condition> before, Instant now) {
        this.now = now;
        before.forEach(condition -> byType.put(condition.type(), condition));
    }

    public void set(String type, String status, Reason why) {
        Condition old = byType.get(type);
        Instant changed = old != null && old.status().equals(status) ? old.lastTransitionTime() : now;
        byType.put(type, new Condition(type, status, why.word(), why.message(), changed));
    }

    /** A condition that is True unless there is a fault, of which an Event tells once. */
    public void check(String type, @Nullable Reason fault) {
        if (fault != null
                && !(byType.get(type) instanceof Condition old && old.reason().equals(fault.word()))) {
            tell(true, fault);
        }
        set(type, fault == null ? "True" : "False", fault == null ? new Reason(type, "") : fault);
    }

    public boolean has(String type) {
        return byType.containsKey(type);
    }

    public void drop(String type) {
        byType.remove(type);
    }

    public void tell(boolean warning, Reason what) {
        events.add(new Event(warning, what));
    }

    public List<Condition> all() {
        return List.copyOf(byType.values());
    }

    public List<Event> events() {
        return List.copyOf(events);
    }
}

package dev.ebb.cli.query;

import dev.ebb.cli.connect.ControllerConnection;
import dev.ebb.cli.options.Target;
import dev.ebb.v1.Filter;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Failure;
import io.grpc.Channel;
import io.grpc.stub.AbstractStub;
import java.util.List;
import java.util.function.Function;

/**
 * One cluster's controller, and what it is asked about.
 *
 * @param options the filter that the options alone make
 */
record Query(ControllerConnection connection, Target target, Filter options, Channel channel) {
    /** With the target taken for a workload. */
    Filter filter() {
        Filter.Builder filter = options.toBuilder().setNamespace(target.namespace());
        return (target.name().isEmpty() ? filter : filter.setKind(target.kind()).setWorkload(target.name())).build();
    }

    /** Whether the target may be an application's or a rule's name, which no filter selects by. */
    boolean mayNameGroup() {
        return !target.name().isEmpty() && (target.kind().isEmpty() || target.isApplication() || target.isRule());
    }

    /** Takes in all that {@link #selects} may. */
    Filter groupFilter() {
        return mayNameGroup()
                ? options.toBuilder().setNamespace(target.namespace()).build()
                : filter();
    }

    /** Whether it names this application or rule or, with no kind, one of its workloads. */
    boolean selects(String name, List<Peer> workloads) {
        return !mayNameGroup()
                || target.name().equals(name)
                || (target.kind().isEmpty()
                        && workloads.stream().anyMatch(each -> each.getName().equals(target.name())));
    }

    <S extends AbstractStub<S>> S stub(Function<Channel, S> service) {
        return service.apply(channel).withDeadlineAfter(QueryCommand.ANSWER_LIMIT);
    }

    /** For an answer that has nothing in it. Throws if that is because a name is wrong. */
    void explainEmpty() {
        String namespace = target.namespace();
        if (!namespace.isEmpty() && !connection.hasNamespace(namespace).orElse(true)) {
            throw new Failure("there is no namespace " + namespace);
        }
        if (!target.name().isEmpty()) {
            throw new Failure("nothing is known of " + (target.kind() + " " + target.name()).strip()
                    + (namespace.isEmpty() ? "" : " in the namespace " + namespace));
        }
    }
}

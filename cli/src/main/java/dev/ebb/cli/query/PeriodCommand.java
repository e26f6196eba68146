package dev.ebb.cli.query;

import com.google.protobuf.Message;
import dev.ebb.cli.connect.ConnectOptions;
import dev.ebb.cli.options.FormatOption.Format;
import dev.ebb.cli.options.PriceOptions;
import dev.ebb.cli.views.CostViews;
import dev.ebb.common.Times;
import dev.ebb.v1.Period;
import dev.ebb.wire.Failure;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** A query about a period, with prices, which adds up several clusters. */
abstract class PeriodCommand<M extends Message> extends AnswerCommand<M> {
    @Option(
            names = "--since",
            paramLabel = "DURATION",
            description = "Begin at the midnight, in UTC, before this long ago. Default: 7d.")
    private @Nullable Duration since;

    @Option(
            names = "--from",
            paramLabel = "DAY",
            converter = Day.class,
            description = "Begin with this day instead, such as 2026-01-05.")
    private String from = "";

    @Option(names = "--to", paramLabel = "DAY", converter = Day.class, description = "End with this day. Default: now.")
    private String to = "";

    @Mixin
    PriceOptions prices;

    @Override
    final boolean addsUpClusters() {
        return true;
    }

    @Override
    void checkOptions() {
        if (since != null && !from.isEmpty()) {
            throw wrongCall("pass --since or --from, not both");
        }
        if (!to.isEmpty() && from.isEmpty() && since == null) {
            throw wrongCall("--to needs --from or --since");
        }
    }

    final Period period() {
        Period.Builder period = Period.newBuilder().setFrom(from).setTo(to);
        return (since == null ? period : period.setSince(Times.proto(since))).build();
    }

    /** The one answer, or the sum of each context's. A total that lacks a cluster would be wrong, so one failure fails all. */
    final M addedUp(List<Query> queries, Function<Query, M> ask, Function<Map<String, M>, M> sum) {
        if (queries.size() == 1) {
            return ask.apply(queries.getFirst());
        }
        Map<String, M> answers = new LinkedHashMap<>();
        for (Query query : queries) {
            try {
                answers.put(query.connection().context(), ask.apply(query));
            } catch (StatusRuntimeException e) {
                throw new Failure(
                        "in the context " + query.connection().context() + ", " + ConnectOptions.explain(e), e);
            }
        }
        return sum.apply(answers);
    }

    final CostViews views() {
        return new CostViews(output.is(Format.CSV), output.isWide());
    }

    static final class Day implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            try {
                return LocalDate.parse(text).toString();
            } catch (DateTimeParseException _) {
                throw new TypeConversionException("'" + text + "' is not a day such as 2026-01-05");
            }
        }
    }
}

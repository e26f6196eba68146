package dev.ebb.kube.json;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.cfg.MapperBuilder;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.dataformat.yaml.YAMLFactory;
import tools.jackson.dataformat.yaml.YAMLMapper;
import tools.jackson.dataformat.yaml.YAMLWriteFeature;
import tools.jackson.dataformat.yaml.util.StringQuotingChecker;

/** Turns typed records into Kubernetes' JSON and YAML, and back. An absent text, list or map reads as empty, and an empty one is left out. */
public final class KubeJson {
    private static final JsonMapper JSON = configured(JsonMapper.builder()).build();

    private KubeJson() {}

    private static <M extends ObjectMapper, B extends MapperBuilder<M, B>> B configured(B builder) {
        for (Class<?> type : List.of(String.class, List.class, Map.class)) {
            builder.withConfigOverride(
                    type, each -> each.setNullHandling(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY)));
        }
        return builder.addModule(new SimpleModule().setDeserializerModifier(new EmptyRecords()))
                .changeDefaultPropertyInclusion(each -> each.withValueInclusion(JsonInclude.Include.NON_EMPTY))
                .enable(MapperFeature.INFER_RECORD_GETTERS_FROM_COMPONENTS_ONLY)
                .enable(EnumFeature.READ_UNKNOWN_ENUM_VALUES_USING_DEFAULT_VALUE)
                .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);
    }

    /** For the generator of the CustomResourceDefinitions, which must see the same fields. */
    public static JsonMapper mapper() {
        return JSON;
    }

    /** What is absent reads as an object with no fields. Throws an {@link IllegalArgumentException} if it does not fit. */
    public static <T> T read(Tree object, Class<T> type) {
        try {
            return JSON.convertValue(Objects.requireNonNullElse(object.value(), Map.of()), type);
        } catch (JacksonException e) {
            throw new IllegalArgumentException(e.getPathReference() + ": " + e.getOriginalMessage(), e);
        }
    }

    /** A record as maps, lists and scalars. */
    public static Map<String, Object> plain(Record object) {
        return JSON.convertValue(object, new TypeReference<LinkedHashMap<String, Object>>() {});
    }

    /** {@code own}, with whatever it lacks, at any depth, taken from {@code defaults}. */
    public static <T extends Record> T over(T own, T defaults, Class<T> type) {
        return read(new Tree(plain(own)).over(new Tree(plain(defaults))), type);
    }

    /** With its keys in order, so that equal values give equal text. */
    public static String canonical(@Nullable Object value) {
        return JSON.writer(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS).writeValueAsString(value);
    }

    /** One document, with no {@code ---} before it. */
    public static String yaml(Object value) {
        return Yaml.MAPPER.writeValueAsString(value);
    }

    private static final class Yaml extends StringQuotingChecker.Default {
        private static final Set<String> YAML_1_1_WORDS = Set.of("y", "n", "yes", "no", "on", "off");

        /** YAML 1.1, which Kubernetes reads, has many spellings of numbers and dates. A duration is none of them. */
        private static final Pattern NUMERIC = Pattern.compile("(?!(\\d+(d|h|m|s|ms))+$)[-+.\\d].*");

        static final YAMLMapper MAPPER = configured(YAMLMapper.builder(
                        YAMLFactory.builder().stringQuotingChecker(new Yaml()).build()))
                .enable(YAMLWriteFeature.MINIMIZE_QUOTES, YAMLWriteFeature.INDENT_ARRAYS_WITH_INDICATOR)
                .disable(YAMLWriteFeature.WRITE_DOC_START_MARKER, YAMLWriteFeature.SPLIT_LINES)
                .build();

        @Override
        public boolean needToQuoteValue(String value) {
            return super.needToQuoteValue(value)
                    || YAML_1_1_WORDS.contains(value.toLowerCase(Locale.ROOT))
                    || NUMERIC.matcher(value).matches();
        }
    }
}

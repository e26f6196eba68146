package dev.ebb.api.scaler;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.ContainerResources;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.util.StdConverter;

/** One container's requests and limits in a status. In Java, a list of them is a map by name. */
public record ContainerSizes(
        String name, @JsonSetter(nulls = Nulls.AS_EMPTY) Amounts resources) {
    public record Amounts(Map<String, String> requests, Map<String, String> limits) {}

    /** Marks a {@code Map<String, ContainerResources>} that is written as a list of these. */
    @Retention(RetentionPolicy.RUNTIME)
    @JacksonAnnotationsInside
    @JsonSerialize(converter = ToList.class)
    @JsonDeserialize(converter = ToMap.class)
    @SchemaFrom(type = ContainerSizes[].class)
    @interface AsList {}

    static final class ToList extends StdConverter<Map<String, ContainerResources>, List<ContainerSizes>> {
        @Override
        public List<ContainerSizes> convert(Map<String, ContainerResources> byName) {
            return byName.entrySet().stream()
                    .map(each -> new ContainerSizes(
                            each.getKey(),
                            KubeJson.read(new Tree(each.getValue().json()), Amounts.class)))
                    .toList();
        }
    }

    static final class ToMap extends StdConverter<List<ContainerSizes>, Map<String, ContainerResources>> {
        @Override
        public Map<String, ContainerResources> convert(List<ContainerSizes> all) {
            Map<String, ContainerResources> byName = new LinkedHashMap<>();
            all.forEach(each -> byName.put(each.name, ContainerResources.read(new Tree(KubeJson.plain(each)))));
            return byName;
        }
    }
}

package dev.ebb.operator.snapshot;

import com.google.common.base.Splitter;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.json.Tree;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the {@link ServiceRouter}s of a namespace's Services, in the objects by which they are set up. */
record ServiceRouterReader(ApiClient api, String namespace) {
    /** By Service. A kind that the cluster lacks has no objects. */
    SetMultimap<String, ServiceRouter> ofCustomKinds() throws IOException {
        SetMultimap<String, ServiceRouter> found = HashMultimap.create();
        for (String version : List.of("elbv2.k8s.aws/v1beta1", "eks.amazonaws.com/v1")) {
            specs(version, "targetgroupbindings")
                    .filter(spec -> !spec.text("targetType").equals("instance"))
                    .forEach(spec -> found.put(spec.text("serviceRef", "name"), ServiceRouter.AWS));
        }
        for (String resource : List.of("virtualservers", "virtualserverroutes", "transportservers")) {
            specs("k8s.nginx.org/v1", resource)
                    .flatMap(spec -> spec.each("upstreams"))
                    .filter(upstream -> !upstream.is("use-cluster-ip"))
                    .forEach(upstream -> found.put(upstream.text("service"), ServiceRouter.F5_NGINX));
        }
        specs("networking.istio.io/v1beta1", "destinationrules")
                .filter(spec -> spec.each("subsets")
                        .anyMatch(subset -> !subset.labels("labels").isEmpty()))
                .map(spec -> Splitter.on('.').splitToList(spec.text("host")))
                .filter(host -> host.size() == 1 || host.get(1).equals(namespace))
                .forEach(host -> found.put(host.getFirst(), ServiceRouter.ISTIO_SUBSETS));
        return found;
    }

    private Stream<Tree> specs(String apiVersion, String resource) throws IOException {
        return api.find(ApiPaths.of(apiVersion, namespace, resource, ""))
                .each("items")
                .map(each -> each.at("spec"));
    }

    /** The controller of each IngressClass. The default class also has the empty name. */
    Map<String, String> ingressControllers() throws IOException {
        Map<String, String> controllers = new HashMap<>();
        api.get(ApiPaths.of("networking.k8s.io/v1", "", "ingressclasses", ""))
                .each("items")
                .forEach(each -> {
                    controllers.put(each.text("metadata", "name"), each.text("spec", "controller"));
                    if (each.is("metadata", "annotations", "ingressclass.kubernetes.io/is-default-class")) {
                        controllers.put("", each.text("spec", "controller"));
                    }
                });
        return controllers;
    }
}

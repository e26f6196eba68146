package dev.ebb.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.ebb.bench.players.ContainerRuntime;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Gives each pod a container's cgroup with no process in it, which the agent covers and samples like any other. */
record EmptyCgroups(Path root) implements ContainerRuntime {
    @Override
    public String node() {
        return ApiServer.NODE;
    }

    @Override
    public String start(String podUid) throws IOException {
        Files.createDirectories(pod(podUid).resolve(container(podUid)));
        return "containerd://" + container(podUid);
    }

    @Override
    public void stop(String podUid) throws IOException {
        Files.deleteIfExists(pod(podUid).resolve(container(podUid)));
        Files.deleteIfExists(pod(podUid));
    }

    private Path pod(String uid) {
        return root.resolve("pod" + uid);
    }

    private static String container(String podUid) {
        return Hashing.sha256().hashString(podUid, UTF_8).toString();
    }
}

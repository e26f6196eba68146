package dev.ebb.demo;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.read.ClusterFile;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A temporary directory for the cluster file and the controller's store. */
final class ScratchDirectory implements AutoCloseable {
    private final Path directory;

    ScratchDirectory() {
        try {
            directory = Files.createTempDirectory("ebb-demo-");
        } catch (IOException e) {
            throw failure(e);
        }
    }

    Path store() {
        return directory.resolve("store");
    }

    Inventory inventory(String clusterFile) {
        try {
            return ClusterFile.read(List.of(Files.writeString(directory.resolve("shop.yaml"), clusterFile)), _ -> {});
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() {
        try {
            // Only its owner can enter the directory, so nobody can swap a link in.
            MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static Failure failure(IOException e) {
        return new Failure("the demo needs room in " + System.getProperty("java.io.tmpdir") + " (" + e + ")", e);
    }
}

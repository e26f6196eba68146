package dev.ebb.kube;

import dev.ebb.wire.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;

/** A token that is read at each use, as the kubelet replaces it before it expires. Faults are {@link Failure}s. */
public record TokenFile(Path file) implements Supplier<String> {
    public TokenFile {
        read(file);
    }

    @Override
    public String get() {
        return read(file);
    }

    private static String read(Path file) {
        try {
            String token = Files.readString(file).strip();
            if (!token.matches("\\p{Graph}+")) {
                throw new Failure("the token file " + file + " does not hold a token");
            }
            return token;
        } catch (IOException e) {
            throw new Failure("can't read the token file: " + KubeClients.cause(e), e);
        }
    }
}

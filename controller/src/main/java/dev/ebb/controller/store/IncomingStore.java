package dev.ebb.controller.store;

import dev.ebb.common.Times;
import dev.ebb.v1.CopyStoreRequest;
import dev.ebb.v1.CopyStoreResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.Iterator;

/** Puts another replica's store in the place of a directory's own, before that is opened. */
public record IncomingStore(Path directory, InstantSource clock) {
    private Path file() {
        return directory.toAbsolutePath().resolve(Store.FILE);
    }

    /** What to ask a replica for. Throws if the directory's own store is sound but can't be opened. */
    public CopyStoreRequest request() throws IOException {
        CopyStoreRequest.Builder request = CopyStoreRequest.newBuilder().setVersion(StoreFile.VERSION);
        if (Files.exists(file())) {
            try (StoreFile own = new StoreFile(file(), clock.instant())) {
                request.setOrigin(Times.proto(own.origin));
            } catch (SQLException e) {
                if (!StoreFile.isDamage(e)) {
                    throw new IOException(e.getMessage(), e);
                }
                var _ = new DamagedFiles(file()).setAside(clock.instant());
            }
        }
        return request.build();
    }

    /** Only a whole and sound copy takes its place. */
    public void receive(Iterator<CopyStoreResponse> parts) throws IOException {
        Path copy = Files.createDirectories(directory).toAbsolutePath().resolve(Store.FILE + ".incoming");
        try {
            try (OutputStream out = Files.newOutputStream(copy)) {
                while (parts.hasNext()) {
                    parts.next().getPart().writeTo(out);
                }
            }
            new StoreFile(copy, clock.instant()).close();
            Files.move(copy, file(), StandardCopyOption.ATOMIC_MOVE);
        } catch (SQLException e) {
            throw new IOException("the copy is damaged: " + e.getMessage(), e);
        } finally {
            Files.deleteIfExists(copy);
        }
    }
}

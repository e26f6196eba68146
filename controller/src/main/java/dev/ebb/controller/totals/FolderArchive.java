package dev.ebb.controller.totals;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.LocalDate;

/** A file for each day, for a controller that is not installed in a cluster. The store's lock keeps other writers out. */
public record FolderArchive(Path folder) implements TotalsArchive {
    private Path file(LocalDate day) {
        return folder.resolve(TotalsArchive.nameOf(day) + ".json.gz");
    }

    @Override
    public Entry read(LocalDate day) throws IOException {
        return Files.exists(file(day))
                ? new Entry(ByteString.copyFrom(Files.readAllBytes(file(day))), "")
                : Entry.EMPTY;
    }

    @Override
    public boolean write(LocalDate day, ByteString bytes, String version) throws IOException {
        Path next = Files.createDirectories(folder).resolve("next");
        Files.write(next, bytes.toByteArray(), CREATE, TRUNCATE_EXISTING, SYNC);
        Files.move(next, file(day), StandardCopyOption.ATOMIC_MOVE);
        return true;
    }
}

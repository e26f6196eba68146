package dev.ebb.kube.json;

import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import dev.ebb.wire.Failure;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import tools.jackson.core.JacksonException;

/**
 * A file of Kubernetes objects, in JSON or YAML. The path {@code -} is standard input.
 *
 * @param title what a message calls it
 * @param cure follows a message that it is not what it should be
 */
public record ManifestFile(Path file, String title, String cure) {
    private static final String NOT_TEXT = "is not text in UTF-8, or in UTF-16 or UTF-32 with a byte-order mark";

    /** What the parser says of its own classes and settings. */
    private static final Pattern PARSER_DETAIL = Pattern.compile(
            "(?s)( \\(start marker| \\(for \\w+ starting at|: enable `| \\(not recognized as one since).*|, from `[^`]*`");

    /**
     * Throws a {@link Failure} that names the file and what is wrong with it. The sink may refuse an object with an
     * {@link IllegalArgumentException} whose message completes "the file has".
     */
    public void read(Consumer<Tree> sink) {
        try (InputStream bytes = file.toString().equals("-") ? System.in : Files.newInputStream(file)) {
            if (!ManifestStream.read(new BufferedReader(new YamlUnicodeReader(bytes)), sink)) {
                throw failure("holds no Kubernetes objects" + cure, null);
            }
        } catch (NoSuchFileException e) {
            throw failure("does not exist", e);
        } catch (AccessDeniedException e) {
            throw failure("can't be read: permission denied", e);
        } catch (CharacterCodingException e) {
            throw failure(NOT_TEXT + cure, e);
        } catch (IOException e) {
            throw failure("can't be read: " + e.getMessage(), e);
        } catch (JacksonException e) {
            throw failure(syntax(e), e);
        } catch (IllegalArgumentException e) {
            throw failure("has " + e.getMessage(), e);
        }
    }

    private String syntax(JacksonException e) {
        return switch (Throwables.getRootCause(e)) {
            case ReaderException _, CharacterCodingException _ -> NOT_TEXT + cure;
            case MarkedYamlEngineException yaml ->
                "is not valid YAML"
                        + yaml.getProblemMark()
                                .map(mark -> " at line " + (mark.getLine() + 1))
                                .orElse("")
                        + ": " + yaml.getProblem();
            default ->
                "can't be parsed"
                        + (e.getLocation() == null
                                ? ""
                                : " at line " + e.getLocation().getLineNr())
                        + ": " + PARSER_DETAIL.matcher(e.getOriginalMessage()).replaceAll("");
        };
    }

    private Failure failure(String problem, @Nullable Exception cause) {
        return new Failure(CharMatcher.javaIsoControl().replaceFrom(title + " " + file + " " + problem, ' '), cause);
    }
}

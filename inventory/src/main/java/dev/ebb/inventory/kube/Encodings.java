package dev.ebb.inventory.kube;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_32BE;
import static java.nio.charset.StandardCharsets.UTF_32LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.util.HexFormat;

/** Decodes text in whichever form of Unicode a shell or an editor saved it. */
final class Encodings {
    private static final char BYTE_ORDER_MARK = 0xfeff;

    private Encodings() {}

    static BufferedReader decode(InputStream bytes) throws IOException {
        PushbackInputStream stream = new PushbackInputStream(bytes, 4);
        byte[] start = stream.readNBytes(4);
        stream.unread(start);
        return new BufferedReader(new InputStreamReader(stream, charset(start)) {
            // Files that were joined have marks in the middle too.
            @Override
            public int read(char[] buffer, int offset, int length) throws IOException {
                int count = super.read(buffer, offset, length);
                int kept = 0;
                for (int i = offset; i < offset + count; i++) {
                    if (buffer[i] != BYTE_ORDER_MARK) {
                        buffer[offset + kept++] = buffer[i];
                    }
                }
                return count <= 0 ? count : kept > 0 ? kept : read(buffer, offset, length);
            }
        });
    }

    // The first character is a byte-order mark or ASCII, so the zero bytes around it tell the encoding.
    private static Charset charset(byte[] start) {
        String hex = HexFormat.of().formatHex(start);
        if (hex.matches("0000(feff|00..)")) {
            return UTF_32BE;
        }
        if (hex.matches("(fffe|..00)0000")) {
            return UTF_32LE;
        }
        if (hex.matches("(feff|00..).*")) {
            return UTF_16BE;
        }
        return hex.matches("(fffe|..00).*") ? UTF_16LE : UTF_8;
    }
}

package dev.ebb.agent.capture.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/** Says what a file that is no capture looks like, and what to do about it. */
final class WrongFormat {
    /** How much of the file's start it takes to tell. */
    static final int BYTES = 512;

    private static final String CONVERT = "; convert it with editcap -F pcapng";
    private static final String PCAP_MAGIC = "(\\xd4\\xc3\\xb2\\xa1|\\x4d\\x3c\\xb2\\xa1|\\n\\r\\r\\n)";

    private record Kind(Pattern start, String description) {
        Kind(String start, String description) {
            this(Pattern.compile(start, Pattern.DOTALL), description);
        }
    }

    private static final List<Kind> KINDS = List.of(
            new Kind("PK\\x03\\x04", "a zip archive; unpack it first"),
            new Kind(".{257}ustar", "a tar archive; unpack it first"),
            new Kind("\\x28\\xb5\\x2f\\xfd", "zstd data; pipe it through zstd -dc into ebb replay -"),
            new Kind("\\xfd7zXZ", "xz data; pipe it through xz -dc into ebb replay -"),
            new Kind("BZh", "bzip2 data; pipe it through bzip2 -dc into ebb replay -"),
            new Kind("\\x04\\x22\\x4d\\x18", "lz4 data; pipe it through lz4 -dc into ebb replay -"),
            new Kind("\\x1f\\x8b", "gzip data, compressed twice; gunzip it first"),
            new Kind("snoop\\x00", "a snoop capture" + CONVERT),
            new Kind("GMBU", "a Network Monitor capture" + CONVERT),
            new Kind("\\x7fELF", "a program"),
            new Kind("version https://git-lfs", "a Git LFS pointer; run git lfs pull"),
            new Kind(
                    "[\\s\\p{Print}]+" + PCAP_MAGIC + ".*\\x00",
                    "a capture with messages before it; keep standard error apart, and use no -t with kubectl exec"),
            new Kind(
                    ".*(apiVersion\"?:|a\\x00p\\x00i\\x00V\\x00e\\x00r\\x00)",
                    "Kubernetes objects; pass it with --cluster"),
            new Kind(
                    "\\xff\\xfe|\\xfe\\xff",
                    "UTF-16 text, which PowerShell's > makes of a capture too; write it with tcpdump -w FILE"),
            new Kind(
                    "tcpdump: |(.*\\n)?\\d\\d:\\d\\d:\\d\\d\\.\\d+ ",
                    "what tcpdump prints; write the packets themselves with tcpdump -w FILE"),
            new Kind("\\s*[{\\[][\\s\\p{Print}]*$", "JSON"),
            new Kind("\\s*<[!?a-zA-Z]", "HTML or XML, perhaps from a failed download"),
            new Kind("[\\s\\p{Print}]+$", "text"));

    private WrongFormat() {}

    static String of(byte[] start) {
        String text = new String(start, ISO_8859_1);
        return KINDS.stream()
                .filter(kind -> kind.start.matcher(text).lookingAt())
                .map(Kind::description)
                .findFirst()
                .orElse("binary data that starts with "
                        + HexFormat.ofDelimiter(" ").formatHex(start, 0, Math.min(4, start.length)));
    }
}

package dev.ebb.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.wire.BearerToken;
import io.grpc.CallOptions;
import io.grpc.Status;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import javax.net.ssl.KeyManager;

/** How a browser gets to the API. The page's own files hold no secret, and are served to anyone who can connect. */
public sealed interface PageAccess {
    /** The options for a call by the holder of {@code token}, which may be empty. Throws the status that refuses it. */
    CallOptions admit(String token);

    /** On loopback, with no check: for an API that has none there either. */
    record Open() implements PageAccess {
        @Override
        public CallOptions admit(String token) {
            return CallOptions.DEFAULT;
        }
    }

    /** On loopback, for whoever has the link: the channel carries one user's rights, which the machine's others lack. */
    record Link(String key) implements PageAccess {
        public static Link random() {
            byte[] key = new byte[16];
            new SecureRandom().nextBytes(key);
            return new Link(HexFormat.of().formatHex(key));
        }

        @Override
        public CallOptions admit(String token) {
            if (!MessageDigest.isEqual(key.getBytes(UTF_8), token.getBytes(UTF_8))) {
                throw Status.UNAUTHENTICATED
                        .withDescription("open the whole address that ebb printed, with its key")
                        .asRuntimeException();
            }
            return CallOptions.DEFAULT;
        }
    }

    /** On any address, with TLS. The browser's token goes to the API, which judges it. */
    record Token(List<KeyManager> keys) implements PageAccess {
        @Override
        public CallOptions admit(String token) {
            return token.isEmpty()
                    ? CallOptions.DEFAULT
                    : CallOptions.DEFAULT.withCallCredentials(new BearerToken(() -> token));
        }
    }
}

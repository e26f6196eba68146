package dev.ebb.agent.uplink;

import dev.ebb.v1.IngestServiceGrpc;
import dev.ebb.v1.ReportResponse;
import io.grpc.Drainable;
import io.grpc.KnownLength;
import io.grpc.MethodDescriptor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** {@code IngestService.Report}, for requests that are encoded already. */
final class ReportCall implements MethodDescriptor.Marshaller<byte[]> {
    static final MethodDescriptor<byte[], ReportResponse> METHOD = IngestServiceGrpc.getReportMethod().toBuilder(
                    new ReportCall(), IngestServiceGrpc.getReportMethod().getResponseMarshaller())
            .build();

    private ReportCall() {}

    @Override
    public InputStream stream(byte[] request) {
        return new Request(request);
    }

    @Override
    public byte[] parse(InputStream request) {
        try {
            return request.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** gRPC copies such a stream only once. */
    private static final class Request extends ByteArrayInputStream implements KnownLength, Drainable {
        Request(byte[] bytes) {
            super(bytes);
        }

        @Override
        public int drainTo(OutputStream target) throws IOException {
            int length = available();
            target.write(buf, pos, length);
            pos = count;
            return length;
        }
    }
}

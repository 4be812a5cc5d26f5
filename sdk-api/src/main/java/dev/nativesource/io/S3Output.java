package dev.nativesource.io;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.async.AsyncRequestBody;
import software.amazon.awssdk.services.s3.model.AbortMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CompleteMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;
import software.amazon.awssdk.services.s3.model.UploadPartResponse;

/** Uploads an object in parts while it is written, or with one request if it is small. */
final class S3Output implements OutputFile {
  private static final int FIRST_PART_BYTES = 8 << 20;

  /** S3 takes 10,000 parts, so an object may have 484 GiB. */
  private static final int PARTS_OF_ONE_SIZE = 2000;

  private static final int PARTS_AT_ONCE = 2;

  private final S3Key object;

  /** Tells this object from any other that has the key. */
  private final Map<String, String> mark =
      Map.of("nativesource-upload", UUID.randomUUID().toString());

  private final ByteArrayOutputStream part = new ByteArrayOutputStream();
  private final List<CompletableFuture<UploadPartResponse>> parts = new ArrayList<>();
  private @Nullable String upload;

  S3Output(S3Key object) {
    this.object = object;
  }

  @Override
  public void write(ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      int room = (FIRST_PART_BYTES << (parts.size() / PARTS_OF_ONE_SIZE)) - part.size();
      if (room == 0) {
        sendPart();
      }
      int count = Math.min(room, bytes.remaining());
      part.write(bytes.array(), bytes.arrayOffset() + bytes.position(), count);
      bytes.position(bytes.position() + count);
    }
  }

  private void sendPart() throws IOException {
    if (upload == null) {
      var start = CreateMultipartUploadRequest.builder().bucket(object.bucket()).key(object.key());
      var started = object.client().createMultipartUpload(start.metadata(mark).build());
      upload = object.awaitOutcome(started).uploadId();
    }
    if (parts.size() >= PARTS_AT_ONCE) {
      object.await(parts.get(parts.size() - PARTS_AT_ONCE));
    }
    var request = UploadPartRequest.builder().bucket(object.bucket()).key(object.key());
    request.uploadId(upload).partNumber(parts.size() + 1);
    parts.add(object.client().uploadPart(request.build(), takePart()));
  }

  private AsyncRequestBody takePart() {
    var body = AsyncRequestBody.fromBytesUnsafe(part.toByteArray());
    part.reset();
    return body;
  }

  @Override
  public void finish() throws IOException {
    if (upload == null) {
      var request = PutObjectRequest.builder().bucket(object.bucket()).key(object.key());
      publish(object.client().putObject(request.metadata(mark).build(), takePart()));
      return;
    }
    sendPart();
    List<CompletedPart> sent = new ArrayList<>();
    for (CompletableFuture<UploadPartResponse> response : parts) {
      String eTag = object.await(response).eTag();
      sent.add(CompletedPart.builder().partNumber(sent.size() + 1).eTag(eTag).build());
    }
    var request =
        CompleteMultipartUploadRequest.builder().bucket(object.bucket()).key(object.key());
    request.uploadId(upload).multipartUpload(all -> all.parts(sent));
    publish(object.client().completeMultipartUpload(request.build()));
  }

  /** A request whose answer was lost may have worked, and a failed finish must leave nothing. */
  private void publish(CompletableFuture<?> request) throws IOException {
    try {
      object.awaitOutcome(request);
    } catch (IOException e) {
      try {
        if (object.awaitOutcome(object.head()).metadata().entrySet().containsAll(mark.entrySet())) {
          return;
        }
      } catch (IOException unknown) {
        e.addSuppressed(unknown);
      }
      throw e;
    }
  }

  @Override
  public void abort() throws IOException {
    parts.forEach(request -> request.cancel(true));
    if (upload != null) {
      var request = AbortMultipartUploadRequest.builder().bucket(object.bucket()).key(object.key());
      object.awaitOutcome(object.client().abortMultipartUpload(request.uploadId(upload).build()));
    }
  }
}

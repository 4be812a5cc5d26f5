package dev.nativesource.io;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchBucketException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * A place in a bucket, and the client that reaches it.
 *
 * @param key empty for the bucket itself
 */
record S3Key(S3AsyncClient client, String location, String bucket, String key) {
  /** Returns what the keys below this one start with. */
  String prefix() {
    return key.isEmpty() ? "" : FileStatus.asParent(key);
  }

  CompletableFuture<HeadObjectResponse> head() {
    return client.headObject(request -> request.bucket(bucket).key(key));
  }

  /** Waits for a request about this place. An interrupt cancels it. */
  <T> T await(CompletableFuture<T> request) throws IOException {
    try {
      return request.get();
    } catch (ExecutionException e) {
      throw translate(e.getCause());
    } catch (InterruptedException e) {
      request.cancel(true);
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  /** Waits for a request whose outcome must be known, despite any interrupt. */
  <T> T awaitOutcome(CompletableFuture<T> request) throws IOException {
    try {
      return request.join();
    } catch (CompletionException e) {
      throw translate(e.getCause());
    }
  }

  private IOException translate(@Nullable Throwable cause) {
    if (cause instanceof IOException failure) {
      return failure;
    }
    String reason = cause == null ? null : cause.getMessage();
    int status = cause instanceof S3Exception refusal ? refusal.statusCode() : 0;
    IOException failure =
        switch (cause instanceof NoSuchBucketException ? 0 : status) {
          case 403 -> new AccessDeniedException(location, null, reason);
          case 404 -> new NoSuchFileException(location);
          case 412, 416 -> CheckedInput.changed();
          default -> new IOException(reason);
        };
    failure.initCause(cause);
    return failure;
  }
}

package dev.nativesource.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLDecoder;
import java.util.Map;
import java.util.Objects;

/**
 * A request that came to the proxy.
 *
 * @param key the object's, or empty for a request to the bucket, such as a listing
 * @param query without escapes, such as {@code partNumber=1&uploadId=x}, or empty
 * @param headers by name, in any case
 */
public record S3Request(String method, String key, String query, Map<String, String> headers) {
  static S3Request of(HttpHead head) {
    URI target = URI.create(head.words().get(1));
    return new S3Request(
        head.words().get(0),
        target.getPath().replaceFirst("^/[^/]*/?", ""),
        URLDecoder.decode(Objects.toString(target.getRawQuery(), ""), UTF_8),
        head.headers());
  }

  /** Returns whether it asks for bytes of an object. */
  public boolean isRead() {
    return method.equals("GET") && !key.isEmpty() && !query.contains("uploadId=");
  }

  /** Returns whether it puts or copies an object or a part. */
  public boolean isUpload() {
    return method.equals("PUT") && !key.isEmpty();
  }

  @Override
  public String toString() {
    String range = headers.containsKey("Range") ? " " + headers.get("Range") : "";
    return method + " /" + key + (query.isEmpty() ? "" : "?" + query) + range;
  }
}

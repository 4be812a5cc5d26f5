package dev.nativesource.sources;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.s3.S3Proxy;
import dev.nativesource.s3.S3Server;
import java.net.URI;
import java.nio.file.FileSystems;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.nio.spi.s3.S3FileSystem;

/**
 * A test's directory on the S3 server, which AWS's provider reaches as {@code s3://bucket}. The
 * test fails if it leaves a request or an upload open.
 */
final class S3 implements AfterEachCallback {
  private static final S3Server SERVER = S3Server.shared();

  static {
    var system = (S3FileSystem) FileSystems.getFileSystem(URI.create("s3://" + S3Server.BUCKET));
    system
        .getConfiguration()
        .withEndpoint(SERVER.endpoint().getAuthority())
        .withEndpointProtocol("http")
        .withForcePathStyle(true)
        .withRegion(S3Server.REGION)
        .withCredentials(S3Server.ACCESS_KEY, S3Server.SECRET_KEY);
    // More tries would only make the tests of failures slow.
    system
        .clientProvider()
        .asyncClientBuilder(S3AsyncClient.crtBuilder().retryConfiguration(r -> r.numRetries(1)));
  }

  /** It starts with the bucket's name, which the provider's own paths would lose. */
  private final String prefix = S3Server.BUCKET + "-" + SERVER.newPrefix();

  S3Server server() {
    return SERVER;
  }

  S3Proxy proxy() {
    return SERVER.proxy();
  }

  String key(String name) {
    return prefix + "/" + name;
  }

  String location(String name) {
    return "s3://" + S3Server.BUCKET + "/" + key(name);
  }

  @Override
  public void afterEach(ExtensionContext context) throws InterruptedException {
    try {
      // The client hangs up on a thread of its own.
      Instant deadline = Instant.now().plus(Duration.ofSeconds(20));
      while (!proxy().openRequests().isEmpty() && Instant.now().isBefore(deadline)) {
        Thread.sleep(10);
      }
      assertThat(proxy().openRequests()).isEmpty();
      assertThat(SERVER.unfinishedUploads(prefix)).isEmpty();
    } finally {
      proxy().reset();
    }
  }
}

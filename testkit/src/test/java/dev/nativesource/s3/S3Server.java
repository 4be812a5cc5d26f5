package dev.nativesource.s3;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/**
 * A real S3 server on loopback, with one bucket, behind an {@link S3Proxy}. A client needs the
 * {@link #endpoint}, the region, both keys and path-style access. The methods that reach objects go
 * around the proxy. This package needs only the JDK.
 */
public final class S3Server {
  public static final String BUCKET = "bucket";
  public static final String REGION = "us-east-1";
  public static final String ACCESS_KEY = "dummy-access-key";
  public static final String SECRET_KEY = "dummy-secret-key";

  private static final int PAGE = 1000;
  private static S3Server shared;

  private final SeaweedFs process = new SeaweedFs();
  private final S3Proxy proxy = new S3Proxy(process.port());
  private final AtomicInteger prefixes = new AtomicInteger();
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  private S3Server() throws IOException {
    untilItWorks(() -> send("PUT", "", BodyPublishers.noBody()));
    untilItWorks(() -> put("ready", new byte[1]));
    // SeaweedFS holds back all uploads but the first until it has run for 15 seconds.
    untilItWorks(() -> put("ready", new byte[1]));
    delete("ready");
  }

  /** Returns this JVM's server. The first call installs it if need be, and starts it. */
  public static synchronized S3Server shared() {
    if (shared == null) {
      try {
        shared = new S3Server();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return shared;
  }

  /** Returns the proxy's address, as {@code http://127.0.0.1:PORT}. */
  public URI endpoint() {
    return URI.create("http://" + SeaweedFs.HOST + ":" + proxy.port());
  }

  public S3Proxy proxy() {
    return proxy;
  }

  /** Returns a name for a test's directory in the bucket, without slashes. */
  public String newPrefix() {
    return "test-%04d".formatted(prefixes.incrementAndGet());
  }

  public void put(String key, byte[] bytes) {
    send("PUT", "/" + escape(key), BodyPublishers.ofByteArray(bytes));
  }

  /** Copies a file to a key, or a directory's files to keys under it. */
  public void put(String key, Path source) {
    try (Stream<Path> tree = Files.walk(source)) {
      for (Path file : tree.filter(Files::isRegularFile).toList()) {
        String target = file.equals(source) ? key : key + "/" + source.relativize(file);
        send("PUT", "/" + escape(target), BodyPublishers.ofFile(file));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public byte[] get(String key) {
    return send("GET", "/" + escape(key), BodyPublishers.noBody());
  }

  public void delete(String key) {
    send("DELETE", "/" + escape(key), BodyPublishers.noBody());
  }

  /** Returns the keys that start with some text, sorted. */
  public List<String> keys(String prefix) {
    List<String> keys = new ArrayList<>();
    List<String> page;
    do {
      String after = keys.isEmpty() ? "" : "&start-after=" + escape(keys.get(keys.size() - 1));
      page = keysIn("?list-type=2&max-keys=" + PAGE + "&prefix=" + escape(prefix) + after);
      keys.addAll(page);
    } while (page.size() == PAGE);
    return keys.stream().sorted().toList();
  }

  /** Returns the keys of the multipart uploads that were neither completed nor aborted. */
  public List<String> unfinishedUploads(String prefix) {
    return keysIn("?uploads").stream().filter(key -> key.startsWith(prefix)).toList();
  }

  private List<String> keysIn(String query) {
    var xml = new ByteArrayInputStream(send("GET", query, BodyPublishers.noBody()));
    try {
      var parser = DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder();
      NodeList keys = parser.parse(xml).getElementsByTagName("Key");
      return IntStream.range(0, keys.getLength())
          .mapToObj(i -> keys.item(i).getTextContent())
          .toList();
    } catch (IOException | ParserConfigurationException | SAXException e) {
      throw new IllegalStateException(e);
    }
  }

  private byte[] send(String method, String rest, BodyPublisher body) {
    var uri = URI.create("http://" + SeaweedFs.HOST + ":" + process.port() + "/" + BUCKET + rest);
    try {
      var request = HttpRequest.newBuilder(uri).method(method, body).build();
      var response = client.send(request, BodyHandlers.ofByteArray());
      if (response.statusCode() >= 300) {
        throw new IOException(
            response + ": " + new String(response.body(), StandardCharsets.UTF_8));
      }
      return response.body();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  private void untilItWorks(Runnable request) throws IOException {
    Instant deadline = Instant.now().plus(Duration.ofMinutes(2));
    while (true) {
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      try {
        request.run();
        return;
      } catch (UncheckedIOException e) {
        if (Instant.now().isAfter(deadline)) {
          throw new IOException("SeaweedFS did not start:\n" + process.log(), e);
        }
      }
    }
  }

  private static String escape(String key) {
    return URLEncoder.encode(key, StandardCharsets.UTF_8).replace("+", "%20").replace("%2F", "/");
  }
}

package dev.nativesource.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * Stands between clients and the {@link S3Server}, to delay, count and spoil their requests. It
 * refuses those that are not signed. It passes bytes on unchanged, so signatures hold.
 */
public final class S3Proxy {
  private static final Map<Integer, String> ERROR_CODES =
      Map.of(403, "AccessDenied", 404, "NoSuchKey", 412, "PreconditionFailed", 503, "SlowDown");

  private record Rule(Predicate<S3Request> chooses, S3Fault fault) {}

  private final int serverPort;
  private final ServerSocket listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool(S3Proxy::daemon);
  private final List<Rule> rules = new CopyOnWriteArrayList<>();
  private final Queue<S3Request> requests = new ConcurrentLinkedQueue<>();
  private final Map<Socket, S3Request> open = new ConcurrentHashMap<>();
  private final Set<Socket> stalled = ConcurrentHashMap.newKeySet();
  private final AtomicLong bytes = new AtomicLong();
  private volatile Duration delay = Duration.ZERO;

  S3Proxy(int serverPort) throws IOException {
    this.serverPort = serverPort;
    threads.execute(this::accept);
  }

  /** Holds each request back for so long. */
  public void delay(Duration delay) {
    this.delay = delay;
  }

  /** Spoils the chosen requests, until a reset. The first rule that chooses a request wins. */
  public void spoil(Predicate<S3Request> chooses, S3Fault fault) {
    rules.add(new Rule(chooses, fault));
  }

  /** Does something before each chosen request is passed on, until a reset. */
  public void beforeEach(Predicate<S3Request> chooses, Runnable action) {
    Predicate<S3Request> acts =
        request -> {
          action.run();
          return false;
        };
    rules.add(new Rule(chooses.and(acts), null));
  }

  /** Returns the requests since the last reset, in the order that they came. */
  public List<S3Request> requests() {
    return List.copyOf(requests);
  }

  /** Returns the bytes of the response bodies that were sent since the last reset. */
  public long bytes() {
    return bytes.get();
  }

  /** Returns the requests that are not answered in full, and whose client has not hung up. */
  public List<S3Request> openRequests() {
    return List.copyOf(open.values());
  }

  /** Forgets the counts. */
  public void resetCounts() {
    requests.clear();
    bytes.set(0);
  }

  /** Forgets the counts, the rules and the delay, and hangs up on stalled requests. */
  public void reset() {
    rules.clear();
    delay = Duration.ZERO;
    for (Socket client : stalled) {
      try {
        client.close();
      } catch (IOException e) {
        throw new IllegalStateException(e);
      }
    }
    resetCounts();
  }

  int port() {
    return listener.getLocalPort();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        threads.execute(() -> serve(client));
      }
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
  }

  private void serve(Socket client) {
    try (client;
        var server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
      var connection = new Connection(client, server);
      while (true) {
        connection.exchange();
        open.remove(client);
      }
    } catch (IOException | InterruptedException ended) {
      // One side has hung up, and now the other sees the same.
    } finally {
      open.remove(client);
      stalled.remove(client);
    }
  }

  private S3Fault faultOf(S3Request request) {
    if (!request.headers().containsKey("Authorization")) {
      return new S3Fault.Refuse(403);
    }
    var chosen = rules.stream().filter(rule -> rule.chooses().test(request));
    return chosen.map(Rule::fault).findFirst().orElse(null);
  }

  private static Thread daemon(Runnable work) {
    var thread = new Thread(work, "s3-proxy");
    thread.setDaemon(true);
    return thread;
  }

  private final class Connection {
    private final Socket client;
    private final InputStream fromClient;
    private final OutputStream toClient;
    private final InputStream fromServer;
    private final OutputStream toServer;
    private final byte[] buffer = new byte[128 << 10];

    Connection(Socket client, Socket server) throws IOException {
      this.client = client;
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      fromClient = new BufferedInputStream(client.getInputStream());
      toClient = client.getOutputStream();
      fromServer = new BufferedInputStream(server.getInputStream());
      toServer = server.getOutputStream();
    }

    void exchange() throws IOException, InterruptedException {
      HttpHead head = HttpHead.read(fromClient);
      S3Request request = S3Request.of(head);
      requests.add(request);
      open.put(client, request);
      S3Fault fault = faultOf(request);
      Thread.sleep(delay.toMillis());
      if (fault instanceof S3Fault.Ignore) {
        throw stall();
      }
      if (request.headers().containsKey("Expect")) {
        toClient.write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(UTF_8));
      }
      boolean wantsBody = !request.method().equals("HEAD");
      if (fault instanceof S3Fault.Refuse refusal) {
        head.copyBody(fromClient, OutputStream.nullOutputStream(), buffer);
        refuse(refusal.status(), wantsBody);
        return;
      }
      head.writeTo(toServer);
      head.copyBody(fromClient, toServer, buffer);
      HttpHead response;
      do {
        response = HttpHead.read(fromServer);
      } while (response.words().get(1).equals("100"));
      if (fault instanceof S3Fault.LoseResponse) {
        throw new IOException("lost");
      }
      response.writeTo(toClient);
      if (wantsBody && !response.words().get(1).equals("304")) {
        response.copyBody(fromServer, new Body(fault), buffer);
      }
    }

    private void refuse(int status, boolean withBody) throws IOException {
      String body =
          "<Error><Code>%s</Code><Message>Refused by the proxy</Message></Error>"
              .formatted(ERROR_CODES.getOrDefault(status, "InternalError"));
      String head =
          "HTTP/1.1 %d Refused\r\nContent-Type: application/xml\r\nContent-Length: %d\r\n\r\n"
              .formatted(status, body.length());
      toClient.write((withBody ? head + body : head).getBytes(UTF_8));
    }

    private IOException stall() throws IOException {
      stalled.add(client);
      fromClient.transferTo(OutputStream.nullOutputStream());
      return new IOException("stalled");
    }

    /** Counts a response's body, and ends it where a fault says. */
    private final class Body extends FilterOutputStream {
      private final boolean stalls;
      private long left = Long.MAX_VALUE;

      Body(S3Fault fault) {
        super(toClient);
        stalls = fault instanceof S3Fault.Stall;
        if (fault instanceof S3Fault.Stall stall) {
          left = stall.bytes();
        } else if (fault instanceof S3Fault.Cut cut) {
          left = cut.bytes();
        }
      }

      @Override
      public void write(byte[] piece, int offset, int length) throws IOException {
        int count = (int) Math.min(length, left);
        left -= count;
        bytes.addAndGet(count);
        out.write(piece, offset, count);
        if (count < length) {
          throw stalls ? stall() : new IOException("cut");
        }
      }
    }
  }
}

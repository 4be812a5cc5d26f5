package dev.nativesource.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A SeaweedFS process on loopback. It ends with this JVM, and its data is removed. */
final class SeaweedFs {
  static final String HOST = "127.0.0.1";

  /** Standard input ends when the JVM does, even if that is killed. */
  private static final String SUPERVISOR =
      """
      trap '' HUP INT TERM
      "$@" &
      read -r _
      kill -KILL $!
      wait
      rm -rf "$0" $SOCKETS
      """;

  /** {@link S3Server} itself is the anonymous user. The proxy lets no one else be it. */
  private static final String IDENTITIES =
      """
      {"identities": [
        {"name": "anonymous", "actions": ["Admin", "Read", "Write", "List"]},
        {"name": "tester", "actions": ["Admin", "Read", "Write", "List", "Tagging"],
         "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
      """
          .formatted(S3Server.ACCESS_KEY, S3Server.SECRET_KEY);

  private final Path directory = Files.createTempDirectory("seaweedfs");

  /** Held, so that its standard input stays open. */
  @SuppressWarnings("UnusedVariable")
  private final Process supervisor;

  private final int port;

  SeaweedFs() throws IOException {
    Files.writeString(directory.resolve("s3.json"), IDENTITIES);
    var command = new ArrayList<>(List.of("bash", "-c", SUPERVISOR, directory.toString()));
    command.addAll(List.of(program(), "-logtostderr", "server", "-dir=.", "-filer", "-s3"));
    command.addAll(List.of("-ip=" + HOST, "-ip.bind=" + HOST, "-master.telemetry=false"));
    command.addAll(List.of("-master.peers=none", "-volume.minFreeSpace=0", "-volume.max=100"));
    command.addAll(List.of("-s3.config=s3.json", "-s3.port.iceberg=0"));
    command.addAll(List.of("-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"));
    Deque<Integer> ports = freePorts(8);
    port = ports.element();
    List<String> sockets = new ArrayList<>();
    for (String part : List.of("s3", "master", "volume", "filer")) {
      command.add("-" + part + ".port=" + ports.remove());
      int grpc = ports.remove();
      command.add("-" + part + ".port.grpc=" + grpc);
      // No flag moves these.
      sockets.add("/tmp/seaweedfs-" + part + "-grpc-" + grpc + ".sock");
    }
    var builder = new ProcessBuilder(command).directory(directory.toFile());
    // It would take keys and settings from the user's variables and home.
    builder.environment().keySet().retainAll(List.of("PATH"));
    builder.environment().put("HOME", directory.toString());
    builder.environment().put("SOCKETS", String.join(" ", sockets));
    supervisor = builder.redirectErrorStream(true).redirectOutput(logFile().toFile()).start();
  }

  int port() {
    return port;
  }

  String log() throws IOException {
    return Files.readString(logFile());
  }

  private Path logFile() {
    return directory.resolve("log");
  }

  private static String program() throws IOException {
    Path script = Path.of(System.getProperty("repository.root", "."), "scripts/fetch-seaweedfs");
    Process fetch = new ProcessBuilder(script.toString()).redirectErrorStream(true).start();
    String output = new String(fetch.getInputStream().readAllBytes(), UTF_8).strip();
    if (fetch.onExit().join().exitValue() != 0) {
      throw new IOException(output);
    }
    return output.substring(output.lastIndexOf('\n') + 1);
  }

  /** Holds each port until it has them all, so that they differ. */
  private static Deque<Integer> freePorts(int count) throws IOException {
    if (count == 0) {
      return new ArrayDeque<>();
    }
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Deque<Integer> ports = freePorts(count - 1);
      ports.add(socket.getLocalPort());
      return ports;
    }
  }
}

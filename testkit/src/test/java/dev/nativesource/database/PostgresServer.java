package dev.nativesource.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** A PostgreSQL process on loopback. It ends with this JVM, and its data is removed. */
final class PostgresServer {
  private static final String HOST = "127.0.0.1";
  private static final String READY = "ready";

  /**
   * Standard input ends when the JVM does, even if that is killed. PostgreSQL refuses to run as
   * root, and another user may be unable to enter the repository, so that one gets a copy.
   */
  private static final String SUPERVISOR =
      """
      set -eu
      prefix=$0 host=$1 port=$2 user=$3 password=$4 as=
      trap '' HUP INT TERM PIPE
      directory=$(mktemp -d -t postgresql.XXXXXX)
      cd "$directory"
      trap '$as "$prefix/bin/pg_ctl" stop -s -D data -m immediate >/dev/null 2>&1 || :; rm -rf "$directory"' EXIT
      echo "$password" >password
      if [[ $EUID == 0 ]]; then
        cp -al "$prefix" server 2>/dev/null || cp -aT "$prefix" server
        chown 65534 . password
        prefix=$directory/server as='setpriv --reuid=65534 --regid=65534 --clear-groups'
      fi
      $as "$prefix/bin/initdb" -D data -U "$user" --pwfile=password -A scram-sha-256 -E UTF8 \
        --locale=C --locale-provider=icu --icu-locale=en-US --no-sync
      $as "$prefix/bin/pg_ctl" start -s -D data -l log \
        -o "-h $host -p $port -k '' -c fsync=off -c autovacuum=off" || { cat log; exit 1; }
      echo ready
      read -r _
      """;

  private static PostgresServer running;

  /** Held, so that its standard input stays open. */
  private final Process supervisor;

  private final int port;

  private PostgresServer() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    String prefix = Database.INSTALLED.resolve("postgresql").toString();
    var builder =
        new ProcessBuilder(
            "bash",
            "-c",
            SUPERVISOR,
            prefix,
            HOST,
            "" + port,
            Database.USERNAME,
            Database.PASSWORD);
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    supervisor = builder.redirectErrorStream(true).start();
    var output = new StringBuilder();
    var lines = supervisor.inputReader(UTF_8);
    for (String line = lines.readLine(); !READY.equals(line); line = lines.readLine()) {
      if (line == null) {
        throw new IOException("PostgreSQL did not start:\n" + output);
      }
      output.append(line).append('\n');
    }
  }

  static synchronized String uri(String database) {
    try {
      if (running == null) {
        running = new PostgresServer();
      }
      return "postgresql://" + HOST + ":" + running.port + "/" + database;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

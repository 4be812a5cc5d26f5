package dev.nativesource.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The start of an HTTP/1.1 request or response.
 *
 * @param text all of it, as it came
 * @param words those of its first line
 */
record HttpHead(String text, List<String> words, Map<String, String> headers) {
  static HttpHead read(InputStream in) throws IOException {
    String first = line(in);
    var text = new StringBuilder(first);
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line = line(in); !line.isBlank(); line = line(in)) {
      text.append(line);
      int colon = line.indexOf(':');
      headers.put(line.substring(0, colon), line.substring(colon + 1).strip());
    }
    return new HttpHead(text + "\r\n", List.of(first.strip().split(" ", 3)), headers);
  }

  void writeTo(OutputStream out) throws IOException {
    out.write(text.getBytes(ISO_8859_1));
  }

  /** Copies the body that follows, with its framing. */
  void copyBody(InputStream in, OutputStream out, byte[] buffer) throws IOException {
    if (!headers.containsKey("Transfer-Encoding")) {
      copy(in, out, Long.parseLong(headers.getOrDefault("Content-Length", "0")), buffer);
      return;
    }
    for (long size; (size = Long.parseLong(copyLine(in, out).split(";", 2)[0], 16)) > 0; ) {
      copy(in, out, size + "\r\n".length(), buffer);
    }
    while (!copyLine(in, out).isEmpty()) {
      // A trailer.
    }
  }

  private static void copy(InputStream in, OutputStream out, long length, byte[] buffer)
      throws IOException {
    for (long left = length; left > 0; ) {
      int count = in.read(buffer, 0, (int) Math.min(left, buffer.length));
      if (count < 0) {
        throw new EOFException();
      }
      out.write(buffer, 0, count);
      left -= count;
    }
  }

  private static String copyLine(InputStream in, OutputStream out) throws IOException {
    String line = line(in);
    out.write(line.getBytes(ISO_8859_1));
    return line.strip();
  }

  private static String line(InputStream in) throws IOException {
    var line = new StringBuilder();
    for (int next = 0; next != '\n'; line.append((char) next)) {
      next = in.read();
      if (next < 0) {
        throw new EOFException();
      }
    }
    return line.toString();
  }
}

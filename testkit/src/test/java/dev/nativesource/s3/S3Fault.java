package dev.nativesource.s3;

/** What the proxy does to a request. Clients try again, so most tests want it done each time. */
public sealed interface S3Fault {
  /** Answers with an error, such as 403, 412 or 500. The server never sees the request. */
  record Refuse(int status) implements S3Fault {}

  /** Closes the connection after so many bytes of a longer response body. */
  record Cut(long bytes) implements S3Fault {}

  /** Falls silent after so many bytes of a longer response body, until the client gives up. */
  record Stall(long bytes) implements S3Fault {}

  /** Neither passes the request on nor answers, until the client gives up. */
  record Ignore() implements S3Fault {}

  /** Lets the server carry the request out, and closes the connection without its answer. */
  record LoseResponse() implements S3Fault {}
}

package dev.nativesource.write;

/**
 * One micro-batch of a streaming query. A sink ignores a second commit of the same epoch.
 *
 * @param queryId names the query, and stays the same across its restarts
 * @param id 0 or more, and greater for each later epoch
 */
public record Epoch(String queryId, long id) {
  public Epoch {
    if (queryId.isEmpty() || id < 0) {
      throw new IllegalArgumentException("An epoch needs a query id, and an id of 0 or more");
    }
  }
}

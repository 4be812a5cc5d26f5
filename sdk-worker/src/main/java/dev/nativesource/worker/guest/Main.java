package dev.nativesource.worker.guest;

import dev.nativesource.worker.link.Link;
import dev.nativesource.worker.process.Parent;

/** Serves one library to the process that started it. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    var guest = new Guest();
    Parent.serve(channel -> new Session(guest, Link.toHost(channel)).run());
  }
}

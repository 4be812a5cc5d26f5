package dev.nativesource.internal.check.suite;

import dev.nativesource.Capability;
import dev.nativesource.check.Check;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Fault;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.WriteMode;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** The checks that write. Each starts with a commit of its own, so that there is data to lose. */
final class WriteChecks {
  private WriteChecks() {}

  static String scratch(SourceUnderTest subject) {
    try (var destination = new ScratchDestination(subject, Check.SCRATCH)) {
      if (Stream.of(Capability.BATCH_WRITE, Capability.STREAMING_WRITE, Capability.FILE_WRITE)
          .noneMatch(destination::has)) {
        throw SkipException.undeclared("writes");
      }
      subject.trace().request("read the scratch destination");
      Optional<Boolean> holdsRows = destination.holdsRows();
      if (holdsRows.orElse(false)) {
        throw new Fault(
            ErrorCode.INVALID_ARGUMENT,
            "the scratch destination holds data, so nothing is written to it");
      }
      if (holdsRows.isEmpty() && destination.path().isEmpty()) {
        throw new SkipException("it opens, but the checker cannot see what it holds");
      }
      return "it is empty";
    }
  }

  private static RowGenerator.Group seed(SourceUnderTest subject, ScratchDestination destination) {
    subject.trace().request("append one task");
    RowGenerator.Group rows = destination.rows().next();
    try (TracedWrite write = TracedWrite.start(subject, destination, WriteMode.APPEND)) {
      write.commit(write.task(0, 0, rows));
    }
    destination.startWith(rows);
    return rows;
  }

  static String append(SourceUnderTest subject) {
    try (var destination = new ScratchDestination(subject, Check.APPEND)) {
      destination.replaceWith(seed(subject, destination));
      destination.verify("after the first commit");

      subject
          .trace()
          .request(
              "append again: a task of two writes, an empty task, and one that is tried again");
      RowGenerator.Group first = destination.rows().next();
      RowGenerator.Group second = destination.rows().next();
      RowGenerator.Group retried = destination.rows().next();
      try (TracedWrite write = TracedWrite.start(subject, destination, WriteMode.APPEND)) {
        write.abortedTask(2, 0, retried);
        // Its commit message never arrives. A sink may leave that attempt's files behind.
        if (destination.view() != ScratchDestination.View.FILES) {
          write.task(2, 1, retried);
        }
        CommitMessage[] messages = {
          write.task(0, 0, first, second), write.task(1, 0), write.task(2, 2, retried)
        };
        destination.verifyPending("before the commit");
        write.commit(messages);
      }
      Stream.of(first, second, retried).forEach(destination::add);
      destination.verify("after the commit");
      return destination.verdict("two commits, with an empty task and a retried one");
    }
  }

  static String abort(SourceUnderTest subject) {
    try (var destination = new ScratchDestination(subject, Check.ABORT)) {
      seed(subject, destination);
      subject
          .trace()
          .request("append a task that commits and one that aborts, and abort the write");
      try (TracedWrite write = TracedWrite.start(subject, destination, WriteMode.APPEND)) {
        CommitMessage finished = write.task(0, 0, destination.rows().next());
        write.abortedTask(1, 0, destination.rows().next());
        write.abort(finished, null);
      }
      destination.verify("after the abort");
      return destination.verdict("a finished task and an unfinished one");
    }
  }

  static String overwrite(SourceUnderTest subject) {
    try (var destination = new ScratchDestination(subject, Check.OVERWRITE)) {
      destination.require(Capability.TRUNCATE, "overwrites");
      seed(subject, destination);
      // The path was empty, which says nothing if the sink keeps its rows somewhere else.
      if (destination.view() == ScratchDestination.View.NONE && !destination.hasLocalData()) {
        throw new SkipException(
            "nothing shows that the destination was empty, so it is not overwritten");
      }
      subject.trace().request("overwrite, and abort");
      try (TracedWrite write = TracedWrite.start(subject, destination, WriteMode.TRUNCATE)) {
        CommitMessage message = write.task(0, 0, destination.rows().next());
        destination.verifyPending("before the commit");
        write.abort(message);
      }
      destination.verify("after the abort");

      subject.trace().request("overwrite, and commit");
      RowGenerator.Group rows = destination.rows().next();
      try (TracedWrite write = TracedWrite.start(subject, destination, WriteMode.TRUNCATE)) {
        write.commit(write.task(0, 0, rows));
      }
      destination.replaceWith(rows);
      destination.verify("after the commit");
      return destination.verdict("an aborted overwrite and a committed one");
    }
  }

  static Handoff epochs(SourceUnderTest subject) {
    try (var destination = new ScratchDestination(subject, Check.EPOCHS)) {
      destination.require(Capability.STREAMING_WRITE, "streaming writes");
      var first = new Epoch(UUID.randomUUID().toString(), 0);
      subject.trace().request("commit epoch 0");
      RowGenerator.Group rows = destination.rows().next();
      CommitMessage message = commit(subject, destination, first, rows);
      destination.startWith(rows);

      subject.trace().request("commit epoch 0 again, with the same commit message");
      try (var write = new TracedWrite(subject, destination, WriteMode.APPEND, first)) {
        write.commit(message);
      }
      destination.verify("after the second commit");

      subject.trace().request("write epoch 0 again, and commit it");
      commit(subject, destination, first, rows);
      destination.verify("after the second commit");

      var second = new Epoch(first.queryId(), 1);
      subject.trace().request("commit epoch 0 of another query, and epoch 1 of the first");
      for (Epoch epoch : List.of(new Epoch(UUID.randomUUID().toString(), 0), second)) {
        rows = destination.rows().next();
        commit(subject, destination, epoch, rows);
        destination.add(rows);
        destination.verify("after the commit");
      }
      return new RestartHandoff(destination.state(), second.queryId(), second.id(), rows);
    }
  }

  private record RestartHandoff(
      ScratchDestination.State state, String queryId, long epochId, RowGenerator.Group rows)
      implements Handoff {
    @Override
    public String resume(SourceUnderTest fresh) {
      try (var destination = new ScratchDestination(fresh, Check.EPOCHS)) {
        destination.restore(state);
        fresh
            .trace()
            .request("write epoch " + epochId + " again in a fresh process, and commit it");
        commit(fresh, destination, new Epoch(queryId, epochId), rows);
        destination.verify("after the second commit");
        return destination.verdict("three epochs and three replays");
      }
    }
  }

  private static CommitMessage commit(
      SourceUnderTest subject,
      ScratchDestination destination,
      Epoch epoch,
      RowGenerator.Group rows) {
    try (var write = new TracedWrite(subject, destination, WriteMode.APPEND, epoch)) {
      CommitMessage message = write.task(0, 0, rows);
      write.commit(message);
      return message;
    }
  }
}

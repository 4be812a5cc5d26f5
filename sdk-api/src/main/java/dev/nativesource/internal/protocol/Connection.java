package dev.nativesource.internal.protocol;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.internal.loading.Libraries;
import dev.nativesource.internal.task.Task;
import dev.nativesource.internal.wire.Extensions.CallReplyCompanion;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Extensions.OpenReplyCompanion;
import dev.nativesource.internal.wire.Extensions.OpenRequestCompanion;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.Fault;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One handle in a library. Thread-safe: calls take turns, and closing waits for the one in
 * progress. Every fault leaves here as the public exception.
 */
public final class Connection implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
  private static final Cleaner CLEANER = Cleaner.create();
  private static final int PROTOCOL_VERSION = 1;
  private static final OpenRequestCompanion OUR_EXTENSIONS =
      OpenRequestCompanion.newBuilder()
          .addAllExtensions(
              EnumSet.complementOf(
                  EnumSet.of(Extension.EXTENSION_UNSPECIFIED, Extension.UNRECOGNIZED)))
          .build();
  private static final byte[] READ =
      Messages.StreamRequest.newBuilder()
          .setRead(Messages.Read.getDefaultInstance())
          .build()
          .toByteArray();

  private static final byte[] WRITE =
      Messages.StreamRequest.newBuilder()
          .setWrite(Messages.Write.getDefaultInstance())
          .build()
          .toByteArray();

  /** To end one of these by force would leave a write half done. */
  private static final Set<Enum<?>> UNCANCELLABLE =
      Set.of(Messages.CallRequest.CallCase.COMMIT, Messages.CallRequest.CallCase.ABORT);

  private final Endpoint endpoint;
  private final Backend.Library library;
  private final Messages.OpenReply reply;
  private final OpenReplyCompanion companion;
  private final Resources resources;
  private final Cleaner.Cleanable cleanable;

  private Connection(
      Endpoint endpoint, Backend.Library library, byte[] reply, Resources resources) {
    this.endpoint = endpoint;
    this.library = library;
    this.reply = Reply.parse(Messages.OpenReply.parser(), reply);
    this.companion = Reply.parse(OpenReplyCompanion.parser(), reply);
    this.resources = resources;
    this.cleanable = CLEANER.register(this, resources::closeAbandoned);
  }

  public static Connection open(
      Endpoint endpoint, String action, Messages.OpenRequest.Builder request) {
    return Fault.report(
        endpoint.source(), action, () -> connect(endpoint, request, OUR_EXTENSIONS, null));
  }

  /** Opens a handle that works for a task, and ends that task when it closes or fails to open. */
  public static Connection open(
      Endpoint endpoint, String action, Messages.OpenRequest.Builder request, Task task) {
    return open(endpoint, action, request, task, null);
  }

  /** Does the same for a data writer, which may be told the file to write. */
  public static Connection open(
      Endpoint endpoint,
      String action,
      Messages.OpenRequest.Builder request,
      Task task,
      @Nullable Path file) {
    OpenRequestCompanion companion =
        file == null
            ? OUR_EXTENSIONS
            : OUR_EXTENSIONS.toBuilder().setFilePath(file.toAbsolutePath().toString()).build();
    try {
      return Fault.report(
          endpoint.source(),
          action,
          () -> task.run(() -> connect(endpoint, request, companion, task)));
    } catch (RuntimeException | Error e) {
      task.end();
      throw e;
    }
  }

  private static Connection connect(
      Endpoint endpoint,
      Messages.OpenRequest.Builder request,
      OpenRequestCompanion companion,
      @Nullable Task task) {
    request.setProtocolVersion(PROTOCOL_VERSION).setSparkVersion(endpoint.sparkVersion());
    byte[] bytes = request.build().toByteString().concat(companion.toByteString()).toByteArray();
    BooleanSupplier cancelled = task == null ? () -> false : task::staysCancelled;
    Libraries.Role role = task == null ? Libraries.Role.PLANNING : Libraries.Role.TASKS;
    Backend.Library library = endpoint.library().library(role, cancelled);
    Backend.Opened opened = library.open(bytes, cancelled);
    String kind = request.getObjectCase().name().toLowerCase(Locale.ROOT).replace('_', ' ');
    var resources = new Resources(kind + " of " + endpoint.source(), opened.handle(), task);
    try {
      return new Connection(endpoint, library, opened.reply(), resources);
    } catch (RuntimeException | Error e) {
      resources.close();
      throw e;
    }
  }

  public Endpoint endpoint() {
    return endpoint;
  }

  public Messages.OpenReply reply() {
    return reply;
  }

  public OpenReplyCompanion companion() {
    return companion;
  }

  /** Returns whether an extension is in force for this handle. */
  public boolean has(Extension extension) {
    return companion.getExtensionsList().contains(extension);
  }

  public Messages.CallReply call(String action, Messages.CallRequest.Builder request) {
    return exchange(action, request.build(), request.getCallCase()).envelope();
  }

  /** Makes a call of an extension that is in force. */
  public CallReplyCompanion call(String action, CallRequestCompanion.Builder request) {
    return exchange(action, request.build(), request.getCallCase()).companion();
  }

  private Reply exchange(String action, MessageLite request, Enum<?> call) {
    return use(action, () -> Reply.to(call, send(request, call)));
  }

  private byte[] send(MessageLite request, Enum<?> call) {
    return UNCANCELLABLE.contains(call)
        ? resources.handle.callToTheEnd(request.toByteArray())
        : resources.handle.call(request.toByteArray());
  }

  /**
   * Makes a commit, and closes the handle unless the library reports that it failed. So a commit
   * that may have gone through cannot be aborted, even if its reply was bad or never came.
   */
  public Reply finish(String action, Messages.CallRequest.Builder request) {
    boolean failed = false;
    try {
      return use(action, () -> Reply.to(request.getCallCase(), commit(request.build())));
    } catch (NativeSourceException e) {
      failed = e.code() == ErrorCode.SOURCE_FAILED;
      throw e;
    } finally {
      if (!failed) {
        close();
      }
    }
  }

  private byte[] commit(Messages.CallRequest request) {
    // A task's commit publishes nothing, and a worker that is already lost gets no request.
    boolean mayPublish = request.hasCommit() && !library.isLost();
    try {
      return send(request, request.getCallCase());
    } catch (Fault fault) {
      if (mayPublish && fault.code() != ErrorCode.SOURCE_FAILED && library.isLost()) {
        throw new Fault(
            ErrorCode.COMMIT_OUTCOME_UNKNOWN,
            "the outcome is unknown, and nothing was aborted. Look at the destination before you write again, because "
                + fault.reason());
      }
      throw fault;
    }
  }

  /** Returns whether the handle has ended with its worker. */
  public boolean isLost() {
    return library.isLost();
  }

  /**
   * Returns the state that a reader or a writer gives to its tasks.
   *
   * @param action what the user is doing, since a library may check its options only now
   */
  public ByteString serialize(String action) {
    var request =
        Messages.CallRequest.newBuilder().setSerialize(Messages.Serialize.getDefaultInstance());
    return call(action, request).getSerialize().getState();
  }

  /**
   * Starts the handle's stream, which this connection closes. Call its methods inside {@link #use}.
   */
  public BatchStream read(BufferAllocator allocator) {
    BatchStream stream = resources.handle.read(READ, allocator);
    resources.stream = stream;
    return stream;
  }

  /** Lets the library pull batches. Call it inside {@link #use}. */
  public void write(BatchStream batches) {
    resources.handle.write(WRITE, batches);
  }

  /** Runs work that has the open handle to itself. */
  public <T extends @Nullable Object> T use(String action, Supplier<T> work) {
    resources.lock.lock();
    try {
      checkOpen(action);
      return Fault.report(endpoint.source(), action, work);
    } finally {
      resources.lock.unlock();
      Reference.reachabilityFence(this);
    }
  }

  public boolean isOpen() {
    return !resources.closed;
  }

  public void checkOpen(String action) {
    if (resources.closed) {
      throw endpoint.refuse(ErrorCode.CLOSED, action, "the " + resources.name + " is closed");
    }
  }

  @Override
  public void close() {
    resources.close();
    cleanable.clean();
  }

  /** What must be freed. It does not point back at the connection, so that the cleaner can run. */
  private static final class Resources {
    final ReentrantLock lock = new ReentrantLock();
    final String name;
    final Backend.Handle handle;
    final @Nullable Task task;
    @Nullable BatchStream stream;
    volatile boolean closed;

    Resources(String name, Backend.Handle handle, @Nullable Task task) {
      this.name = name;
      this.handle = handle;
      this.task = task;
    }

    void closeAbandoned() {
      if (!closed) {
        LOG.warn("A {} was never closed. It is closed now that it is unreachable.", name);
        close();
      }
    }

    void close() {
      lock.lock();
      try {
        if (closed) {
          return;
        }
        closed = true;
        // The task ends first, because a release may wait for threads that poll is_interrupted.
        if (task != null) {
          task.end();
        }
        if (stream != null) {
          stream.close();
        }
        handle.close();
      } finally {
        lock.unlock();
      }
    }
  }
}

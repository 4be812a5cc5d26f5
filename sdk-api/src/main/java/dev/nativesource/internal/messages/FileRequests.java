package dev.nativesource.internal.messages;

import dev.nativesource.internal.files.FileFailure;
import dev.nativesource.internal.files.FileSession;
import dev.nativesource.internal.protobuf.InvalidProtocolBufferException;
import dev.nativesource.internal.wire.FileMessages;
import dev.nativesource.internal.wire.FileMessages.FailureKind;
import dev.nativesource.internal.wire.FileMessages.FileReply;
import dev.nativesource.internal.wire.FileMessages.FileRequest;
import dev.nativesource.io.FileStatus;
import dev.nativesource.spi.FileBuffers;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** Answers the messages of nativesource_files.proto. Thread-safe. */
public final class FileRequests {
  private FileRequests() {}

  /** Returns the bytes of the reply. Only a backend's own failure to reach buffers is thrown. */
  public static byte[] answer(long context, byte[] request, FileBuffers buffers)
      throws IOException {
    return reply(context, request, buffers).toByteArray();
  }

  private static FileReply reply(long context, byte[] request, FileBuffers buffers)
      throws IOException {
    HandleFiles handle = HandleFiles.find(context);
    FileSession session = handle == null ? null : handle.session();
    if (handle == null || session == null) {
      return failure(FailureKind.FAILURE_KIND_CANCELLED, "the handle is closed");
    }
    try {
      return serve(FileRequest.parseFrom(request), buffers, session, handle);
    } catch (FileFailure failure) {
      handle.remember(failure);
      return failure(kind(failure), failure.text());
    } catch (InvalidProtocolBufferException | IllegalArgumentException e) {
      return failure(FailureKind.FAILURE_KIND_OTHER, "bad file request: " + e.getMessage());
    }
  }

  private static FileReply serve(
      FileRequest request, FileBuffers buffers, FileSession session, HandleFiles handle)
      throws FileFailure, IOException {
    var reply = FileReply.newBuilder();
    switch (request.getRequestCase()) {
      case STATUS ->
          session
              .status(request.getStatus().getLocation())
              .ifPresent(status -> reply.addEntries(encode(status)));
      case LIST ->
          session
              .list(request.getList().getLocation(), request.getList().getRecursive())
              .forEach(status -> reply.addEntries(encode(status)));
      case OPEN -> {
        FileSession.OpenedFile opened = session.open(decode(request.getOpen().getFile()));
        reply.setFile(opened.number()).addEntries(encode(opened.status()));
      }
      case READ -> {
        FileMessages.Read read = request.getRead();
        try {
          session.read(read.getFile(), read.getOffsetsList(), buffers.toFill(), handle::isEnding);
        } catch (FileFailure failure) {
          handle.noteFailedRead(failure);
          throw failure;
        }
      }
      case CREATE -> reply.setFile(session.create(request.getCreate().getLocation()));
      case WRITE -> session.write(request.getWrite().getFile(), buffers.contents());
      case FINISH -> handle.noteFinished(session.finish(request.getFinish().getFile()));
      case CLOSE -> session.close(request.getClose().getFile());
      case RENAME -> session.rename(request.getRename().getFrom(), request.getRename().getTo());
      case DELETE -> session.delete(request.getDelete().getLocation());
      case DESCRIBE_STORE -> {
        FileSession.Publishing store =
            session.describeStore(request.getDescribeStore().getLocation());
        reply.setStore(
            FileMessages.Store.newBuilder()
                .setAtomicRename(store.atomicRename())
                .setAtomicCreate(store.atomicCreate()));
      }
      case REQUEST_NOT_SET -> {
        return failure(FailureKind.FAILURE_KIND_UNSUPPORTED, "the host does not know this request");
      }
    }
    return reply.build();
  }

  private static FileMessages.Entry encode(FileStatus status) {
    return FileMessages.Entry.newBuilder()
        .setLocation(status.location())
        .setIsDirectory(status.isDirectory())
        .setSize(status.size())
        .setVersion(status.version())
        .build();
  }

  private static FileStatus decode(FileMessages.Entry entry) {
    return new FileStatus(
        entry.getLocation(), entry.getIsDirectory(), entry.getSize(), entry.getVersion());
  }

  private static FailureKind kind(FileFailure failure) {
    Throwable thrown =
        failure.thrown() instanceof UncheckedIOException wrapper
            ? wrapper.getCause()
            : failure.thrown();
    if (failure.isCancellation()) {
      return FailureKind.FAILURE_KIND_CANCELLED;
    }
    if (thrown instanceof NoSuchFileException || thrown instanceof FileNotFoundException) {
      return FailureKind.FAILURE_KIND_NOT_FOUND;
    }
    if (thrown instanceof FileAlreadyExistsException) {
      return FailureKind.FAILURE_KIND_ALREADY_EXISTS;
    }
    if (thrown instanceof AccessDeniedException) {
      return FailureKind.FAILURE_KIND_ACCESS_DENIED;
    }
    return thrown instanceof UnsupportedOperationException
        ? FailureKind.FAILURE_KIND_UNSUPPORTED
        : FailureKind.FAILURE_KIND_OTHER;
  }

  private static FileReply failure(FailureKind kind, String message) {
    return FileReply.newBuilder()
        .setFailure(FileMessages.Failure.newBuilder().setKind(kind).setMessage(message))
        .build();
  }
}

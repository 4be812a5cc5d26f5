package dev.nativesource.spark.hadoop;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.security.PrivilegedExceptionAction;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.UserGroupInformation;

/** Calls Hadoop from any thread, as one user and with that user's tickets and tokens. */
record User(UserGroupInformation identity) {
  interface Step {
    void run() throws IOException;
  }

  static User current() {
    try {
      return new User(UserGroupInformation.getCurrentUser());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Hadoop's exceptions become the causes of those by which the SDK knows a failure's kind. */
  <T> T get(String location, PrivilegedExceptionAction<T> call) throws IOException {
    try {
      return identity.doAs(call);
    } catch (FileNotFoundException e) {
      throw caused(new NoSuchFileException(location), e);
    } catch (AccessControlException e) {
      throw caused(new AccessDeniedException(location, null, e.getMessage()), e);
    } catch (org.apache.hadoop.fs.FileAlreadyExistsException e) {
      throw caused(new FileAlreadyExistsException(location, null, e.getMessage()), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw caused(new InterruptedIOException(location), e);
    }
  }

  void run(String location, Step step) throws IOException {
    get(
        location,
        () -> {
          step.run();
          return true;
        });
  }

  static IOException caused(IOException failure, Exception cause) {
    failure.initCause(cause);
    return failure;
  }
}

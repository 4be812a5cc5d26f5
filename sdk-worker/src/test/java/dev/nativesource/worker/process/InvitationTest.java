package dev.nativesource.worker.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;

class InvitationTest {
  private Path directory;

  @Test
  void theSocketIsPrivateAndAChildOutlivesItsWithdrawal() throws IOException {
    var sent =
        new ByteArrayOutputStream() {
          @Override
          public void flush() throws IOException {
            String socket = new DataInputStream(new ByteArrayInputStream(toByteArray())).readUTF();
            directory = Path.of(socket).getParent();
            assertThat(Files.getPosixFilePermissions(directory))
                .isEqualTo(PosixFilePermissions.fromString("rwx------"));
            throw new IOException("withdrawn");
          }
        };
    assertThatThrownBy(() -> Invitation.extend(sent)).hasMessage("withdrawn");
    assertThat(directory).doesNotExist();
    assertThat(Invitation.accept(new ByteArrayInputStream(sent.toByteArray()))).isEmpty();
  }
}

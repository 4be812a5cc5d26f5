package dev.nativesource.internal.source;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.file.FileReaderFactory;
import dev.nativesource.file.FileWriterFactory;
import dev.nativesource.internal.connection.Endpoint;
import dev.nativesource.internal.entry.Implementation;
import dev.nativesource.internal.loading.Backends;
import dev.nativesource.internal.read.DefaultFileReaderFactory;
import dev.nativesource.internal.read.DefaultPartition;
import dev.nativesource.internal.write.DefaultCommitMessage;
import dev.nativesource.internal.write.DefaultFileWriterFactory;
import dev.nativesource.internal.write.DefaultTaskWriterFactory;
import dev.nativesource.scan.Partition;
import dev.nativesource.spi.Fault;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.TaskWriterFactory;
import java.util.Map;
import java.util.Set;

/** The runtime, as the API finds it. */
public final class DefaultImplementation implements Implementation {
  static {
    // Callers make their own allocators, often before the first library is loaded.
    Backends.prepareNetty();
  }

  @Override
  public NativeSource open(String name, Map<String, String> options, Discovery discovery) {
    return new DefaultNativeSource(Endpoint.find(name, discovery), options, Set.of());
  }

  @Override
  public void checkJvm(String name, Discovery discovery) {
    try {
      Backends.checkJvm(discovery.isolation().orElse(null));
    } catch (Fault fault) {
      throw fault.toException(name, "be loaded");
    }
  }

  @Override
  public Partition restorePartition(byte[] bytes) {
    return DefaultPartition.fromBytes(bytes);
  }

  @Override
  public TaskWriterFactory restoreTaskWriterFactory(byte[] bytes) {
    return DefaultTaskWriterFactory.fromBytes(bytes);
  }

  @Override
  public CommitMessage restoreCommitMessage(byte[] bytes) {
    return DefaultCommitMessage.fromBytes(bytes);
  }

  @Override
  public FileReaderFactory restoreFileReaderFactory(byte[] bytes) {
    return DefaultFileReaderFactory.fromBytes(bytes);
  }

  @Override
  public FileWriterFactory restoreFileWriterFactory(byte[] bytes) {
    return DefaultFileWriterFactory.fromBytes(bytes);
  }
}

package dev.nativesource.internal.entry;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.file.FileReaderFactory;
import dev.nativesource.file.FileWriterFactory;
import dev.nativesource.scan.Partition;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.TaskWriterFactory;
import java.util.Map;
import java.util.ServiceLoader;

/** What the API's static methods do. It is a service, so that the API names no runtime class. */
public interface Implementation {
  Implementation INSTANCE =
      ServiceLoader.load(Implementation.class, Implementation.class.getClassLoader())
          .findFirst()
          .orElseThrow(
              () ->
                  new IllegalStateException(
                      "The jar with nativesource-api has lost its META-INF/services"));

  NativeSource open(String name, Map<String, String> options, Discovery discovery);

  void checkJvm(String name, Discovery discovery);

  Partition restorePartition(byte[] bytes);

  TaskWriterFactory restoreTaskWriterFactory(byte[] bytes);

  CommitMessage restoreCommitMessage(byte[] bytes);

  FileReaderFactory restoreFileReaderFactory(byte[] bytes);

  FileWriterFactory restoreFileWriterFactory(byte[] bytes);
}

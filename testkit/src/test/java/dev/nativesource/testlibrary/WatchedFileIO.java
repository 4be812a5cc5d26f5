package dev.nativesource.testlibrary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.io.FileIO;
import dev.nativesource.io.FileStatus;
import dev.nativesource.io.InputFile;
import dev.nativesource.io.OutputFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** Files of ASCII text, with a log of calls and a hook before each. It has no directories. */
public final class WatchedFileIO implements FileIO {
  public final Map<String, String> files = new ConcurrentSkipListMap<>();

  /** The names of the methods that were called, of the FileIO and of its files. */
  public final List<String> calls = new CopyOnWriteArrayList<>();

  private final Map<String, Hook> hooks = new ConcurrentHashMap<>();
  private final AtomicInteger open = new AtomicInteger();
  private volatile Duration stallTimeout = FileIO.super.stallTimeout();
  private volatile Reading reading = (bytes, range) -> range.target().write(bytes);

  public interface Hook {
    void run() throws IOException, InterruptedException;
  }

  /** Gives a range its bytes. */
  public interface Reading {
    void deliver(ByteBuffer bytes, InputFile.Range range) throws IOException;
  }

  public void before(String call, Hook hook) {
    hooks.put(call, hook);
  }

  public void readsWith(Reading other) {
    reading = other;
  }

  public void stallsAfter(Duration timeout) {
    stallTimeout = timeout;
  }

  /** Returns how many files are neither closed, finished nor aborted. */
  public int openFiles() {
    return open.get();
  }

  private void enter(String call) throws IOException {
    calls.add(call);
    try {
      hooks.getOrDefault(call, () -> {}).run();
    } catch (InterruptedException e) {
      calls.add("interrupted " + call);
      throw new IOException(e);
    }
  }

  private static FileStatus describe(String location, String text) {
    return FileStatus.ofFile(location, text.length(), "v" + text.length());
  }

  @Override
  public Optional<FileStatus> status(String location) throws IOException {
    enter("status");
    return Optional.ofNullable(files.get(location)).map(text -> describe(location, text));
  }

  @Override
  public List<FileStatus> list(String directory, boolean recursive) throws IOException {
    enter("list");
    return files.keySet().stream()
        .filter(name -> name.startsWith(directory + "/"))
        .filter(name -> recursive || name.lastIndexOf('/') == directory.length())
        .map(name -> describe(name, files.get(name)))
        .toList();
  }

  @Override
  public InputFile open(FileStatus file) throws IOException {
    enter("open");
    byte[] bytes = files.get(file.location()).getBytes(UTF_8);
    open.incrementAndGet();
    return new InputFile() {
      @Override
      public void read(List<Range> ranges) throws IOException {
        enter("read");
        for (Range range : ranges) {
          reading.deliver(ByteBuffer.wrap(bytes, (int) range.offset(), range.length()), range);
        }
      }

      @Override
      public void close() throws IOException {
        enter("close");
        open.decrementAndGet();
      }
    };
  }

  @Override
  public OutputFile create(String location) throws IOException {
    enter("create");
    var text = new StringBuilder();
    open.incrementAndGet();
    return new OutputFile() {
      @Override
      public void write(ByteBuffer bytes) throws IOException {
        enter("write");
        text.append(UTF_8.decode(bytes));
      }

      @Override
      public void finish() throws IOException {
        enter("finish");
        files.put(location, text.toString());
        open.decrementAndGet();
      }

      @Override
      public void abort() throws IOException {
        enter("abort");
        open.decrementAndGet();
      }
    };
  }

  @Override
  public void rename(String from, String to) throws IOException {
    enter("rename");
    if (files.putIfAbsent(to, files.get(from)) != null) {
      throw new FileAlreadyExistsException(to);
    }
    files.remove(from);
  }

  @Override
  public void delete(String location) throws IOException {
    enter("delete");
    files.remove(location);
  }

  @Override
  public boolean hasAtomicCreate(String location) {
    return true;
  }

  @Override
  public Duration stallTimeout() {
    return stallTimeout;
  }
}

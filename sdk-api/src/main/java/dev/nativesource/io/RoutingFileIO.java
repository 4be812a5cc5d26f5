package dev.nativesource.io;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Hands each call to the store of its location. */
final class RoutingFileIO implements FileIO {
  static final FileIO STANDARD = new RoutingFileIO(Providers::storeOf);

  private final Router router;

  private interface Router {
    FileIO storeOf(String location) throws IOException;
  }

  private RoutingFileIO(Router router) {
    this.router = router;
  }

  /** Puts a store at a location, beside the standard ones. */
  static FileIO mount(String root, FileIO store) {
    return new RoutingFileIO(
        location -> (location + "/").startsWith(root + "/") ? store : STANDARD);
  }

  @Override
  public Optional<FileStatus> status(String location) throws IOException {
    return router.storeOf(location).status(location);
  }

  @Override
  public List<FileStatus> list(String directory, boolean recursive) throws IOException {
    return router.storeOf(directory).list(directory, recursive);
  }

  @Override
  public InputFile open(FileStatus file) throws IOException {
    return router.storeOf(file.location()).open(file);
  }

  @Override
  public OutputFile create(String location) throws IOException {
    return router.storeOf(location).create(location);
  }

  @Override
  public void rename(String from, String to) throws IOException {
    if (!Providers.scheme(from).equals(Providers.scheme(to))) {
      throw new IOException(to + " is in another store");
    }
    router.storeOf(from).rename(from, to);
  }

  @Override
  public void delete(String location) throws IOException {
    router.storeOf(location).delete(location);
  }

  @Override
  public boolean hasAtomicRename(String location) throws IOException {
    return router.storeOf(location).hasAtomicRename(location);
  }

  @Override
  public boolean hasAtomicCreate(String location) throws IOException {
    return router.storeOf(location).hasAtomicCreate(location);
  }
}

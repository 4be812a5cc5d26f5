package dev.nativesource.io;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystem;
import java.nio.file.NoSuchFileException;
import java.nio.file.spi.FileSystemProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * S3, with the client of AWS's provider, and so with its endpoint and credentials.
 *
 * <p>The provider's paths and channels cannot keep the promises of a {@link FileIO}. A path takes
 * the bucket's name off the start of its key. A channel reads up to 250 MB ahead, of any version.
 * It writes to a local file, and uploads that on any close, with no way to abort.
 */
final class S3FileIO implements FileIO {
  private final FileSystemProvider provider;

  private S3FileIO(FileSystemProvider provider) {
    this.provider = provider;
  }

  /** Callers name no class of AWS, which may be missing, and so load without it. */
  static FileIO of(FileSystemProvider provider) {
    return new S3FileIO(provider);
  }

  @Override
  public Optional<FileStatus> status(String location) throws IOException {
    S3Key place = locate(location);
    if (!place.key().equals(place.prefix())) {
      try {
        HeadObjectResponse object = place.await(place.head());
        return Optional.of(FileStatus.ofFile(location, object.contentLength(), object.eTag()));
      } catch (NoSuchFileException noObject) {
        // It may be a directory.
      }
    }
    var first = place.await(place.client().listObjectsV2(listing(place).maxKeys(1).build()));
    return place.key().isEmpty() || !first.contents().isEmpty()
        ? Optional.of(FileStatus.ofDirectory(location))
        : Optional.empty();
  }

  @Override
  public List<FileStatus> list(String directory, boolean recursive) throws IOException {
    S3Key place = locate(directory);
    String parent = FileStatus.asParent(directory);
    int nameStart = place.prefix().length();
    List<FileStatus> found = new ArrayList<>();
    forEachPage(
        place,
        recursive,
        page -> {
          for (S3Object object : page.contents()) {
            // A key that ends with a slash only marks a directory.
            if (!object.key().endsWith("/")) {
              String location = parent + object.key().substring(nameStart);
              found.add(FileStatus.ofFile(location, object.size(), object.eTag()));
            }
          }
          page.commonPrefixes().stream()
              .map(child -> child.prefix().substring(nameStart, child.prefix().length() - 1))
              .filter(name -> !name.isEmpty())
              .forEach(name -> found.add(FileStatus.ofDirectory(parent + name)));
        });
    return found;
  }

  @Override
  public InputFile open(FileStatus file) throws IOException {
    return new S3Input(locate(file.location()), file.version());
  }

  @Override
  public OutputFile create(String location) throws IOException {
    return new S3Output(locate(location));
  }

  @Override
  public void rename(String from, String to) throws IOException {
    FileStatus source = status(from).orElseThrow(() -> new NoSuchFileException(from));
    if (status(to).isPresent()) {
      throw new FileAlreadyExistsException(to);
    }
    for (FileStatus file : source.isDirectory() ? list(from, true) : List.of(source)) {
      S3Key old = locate(file.location());
      S3Key copy = locate(to + file.location().substring(from.length()));
      copy.awaitOutcome(
          copy.client()
              .copyObject(
                  request ->
                      request
                          .sourceBucket(old.bucket())
                          .sourceKey(old.key())
                          .destinationBucket(copy.bucket())
                          .destinationKey(copy.key())));
    }
    delete(from);
  }

  @Override
  public void delete(String location) throws IOException {
    S3Key place = locate(location);
    forEachPage(
        place, true, page -> delete(place, page.contents().stream().map(S3Object::key).toList()));
    if (!place.key().isEmpty()) {
      place.awaitOutcome(
          place.client().deleteObject(request -> request.bucket(place.bucket()).key(place.key())));
    }
  }

  private static void delete(S3Key place, List<String> keys) throws IOException {
    if (keys.isEmpty()) {
      return;
    }
    var objects = keys.stream().map(key -> ObjectIdentifier.builder().key(key).build()).toList();
    var request =
        place
            .client()
            .deleteObjects(
                all -> all.bucket(place.bucket()).delete(these -> these.objects(objects)));
    var errors = place.awaitOutcome(request).errors();
    if (!errors.isEmpty()) {
      throw new IOException(errors.get(0).key() + ": " + errors.get(0).message());
    }
  }

  @Override
  public boolean hasAtomicCreate(String location) {
    return true;
  }

  private interface PageUse {
    void accept(ListObjectsV2Response page) throws IOException;
  }

  private static void forEachPage(S3Key place, boolean recursive, PageUse use) throws IOException {
    var request = listing(place).delimiter(recursive ? null : "/");
    ListObjectsV2Response page;
    do {
      page = place.await(place.client().listObjectsV2(request.build()));
      // Some servers answer a prefix that starts with a slash as if it had none.
      for (S3Object object : page.contents()) {
        if (!object.key().startsWith(place.prefix())) {
          throw new IOException(
              "expected keys that start with " + place.prefix() + " but found " + object.key());
        }
      }
      use.accept(page);
      request.continuationToken(page.nextContinuationToken());
    } while (Boolean.TRUE.equals(page.isTruncated()));
  }

  private static ListObjectsV2Request.Builder listing(S3Key place) {
    return ListObjectsV2Request.builder().bucket(place.bucket()).prefix(place.prefix());
  }

  /** Takes {@code s3://BUCKET/KEY} or {@code s3x://HOST/BUCKET/KEY}. */
  private S3Key locate(String location) throws IOException {
    int bucketAt = provider.getScheme().equals("s3x") ? 3 : 2;
    String[] parts = location.split("/", bucketAt + 2);
    if (parts.length <= bucketAt || !parts[1].isEmpty() || parts[bucketAt].isEmpty()) {
      throw new NoSuchFileException(location, null, "it names no bucket");
    }
    String bucket = parts[bucketAt];
    String key = parts.length > bucketAt + 1 ? parts[bucketAt + 1] : "";
    return new S3Key(client(location, bucket), location, bucket, key);
  }

  /** The provider keeps a client for each bucket, and shows it only to subclasses. */
  private S3AsyncClient client(String location, String bucket) throws IOException {
    try {
      FileSystem system = provider.getFileSystem(Providers.uri(location));
      Method clients = system.getClass().getMethod("clientProvider");
      Method client = clients.getReturnType().getDeclaredMethod("generateClient", String.class);
      client.setAccessible(true);
      return (S3AsyncClient) client.invoke(clients.invoke(system), bucket);
    } catch (IllegalArgumentException badBucket) {
      throw new IOException(badBucket.getMessage(), badBucket);
    } catch (InvocationTargetException e) {
      throw new IOException(String.valueOf(e.getCause()), e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new IOException("this version of aws-java-nio-spi-for-s3 does not fit. Use 2.3", e);
    }
  }
}

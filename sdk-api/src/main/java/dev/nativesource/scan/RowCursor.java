package dev.nativesource.scan;

import dev.nativesource.schema.SourceSchema;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a scan, one at a time. The caller owns it and closes it. One thread reads it at a
 * time, and any thread may close it. Its values stay valid after it has moved on or is closed.
 *
 * <p>A getter takes a column's position, from 0, or its name, without regard to case or
 * underscores. It throws {@link dev.nativesource.error.RequestException} if its type does not hold
 * the column's values exactly, or if it returns a primitive and the value is null. The cursor stays
 * open after that.
 */
public interface RowCursor extends AutoCloseable {
  /** Returns the columns of each row. */
  SourceSchema schema();

  /** Moves to the next row, at first to the first. At the end or on a failure, it frees all. */
  boolean next();

  /** Returns the position of the one column that matches a name. */
  int position(String column);

  boolean isNull(int column);

  default boolean isNull(String column) {
    return isNull(position(column));
  }

  boolean getBoolean(int column);

  default boolean getBoolean(String column) {
    return getBoolean(position(column));
  }

  int getInt(int column);

  default int getInt(String column) {
    return getInt(position(column));
  }

  long getLong(int column);

  default long getLong(String column) {
    return getLong(position(column));
  }

  float getFloat(int column);

  default float getFloat(String column) {
    return getFloat(position(column));
  }

  double getDouble(int column);

  default double getDouble(String column) {
    return getDouble(position(column));
  }

  default @Nullable String getString(int column) {
    return get(column, String.class);
  }

  default @Nullable String getString(String column) {
    return getString(position(column));
  }

  default byte @Nullable [] getBytes(int column) {
    return get(column, byte[].class);
  }

  default byte @Nullable [] getBytes(String column) {
    return getBytes(position(column));
  }

  default @Nullable BigDecimal getDecimal(int column) {
    return get(column, BigDecimal.class);
  }

  default @Nullable BigDecimal getDecimal(String column) {
    return getDecimal(position(column));
  }

  default @Nullable LocalDate getDate(int column) {
    return get(column, LocalDate.class);
  }

  default @Nullable LocalDate getDate(String column) {
    return getDate(position(column));
  }

  default @Nullable LocalTime getTime(int column) {
    return get(column, LocalTime.class);
  }

  default @Nullable LocalTime getTime(String column) {
    return getTime(position(column));
  }

  default @Nullable Instant getInstant(int column) {
    return get(column, Instant.class);
  }

  default @Nullable Instant getInstant(String column) {
    return getInstant(position(column));
  }

  default @Nullable LocalDateTime getDateTime(int column) {
    return get(column, LocalDateTime.class);
  }

  default @Nullable LocalDateTime getDateTime(String column) {
    return getDateTime(position(column));
  }

  default @Nullable Duration getDuration(int column) {
    return get(column, Duration.class);
  }

  default @Nullable Duration getDuration(String column) {
    return getDuration(position(column));
  }

  default @Nullable UUID getUuid(int column) {
    return get(column, UUID.class);
  }

  default @Nullable UUID getUuid(String column) {
    return getUuid(position(column));
  }

  /** Returns the value in its column's own class, such as {@code Instant} for a timestamp. */
  default @Nullable Object getObject(int column) {
    return get(column, Object.class);
  }

  default @Nullable Object getObject(String column) {
    return getObject(position(column));
  }

  /** Returns the value as any class that holds it, such as an enum, a record or a {@code Long}. */
  <T> @Nullable T get(int column, Class<T> type);

  default <T> @Nullable T get(String column, Class<T> type) {
    return get(position(column), type);
  }

  /** Returns an unmodifiable list, whose elements may be null. */
  <E> @Nullable List<E> getList(int column, Class<E> element);

  default <E> @Nullable List<E> getList(String column, Class<E> element) {
    return getList(position(column), element);
  }

  /** Returns an unmodifiable map in the order of its entries, whose values may be null. */
  <K, V> @Nullable Map<K, V> getMap(int column, Class<K> key, Class<V> value);

  default <K, V> @Nullable Map<K, V> getMap(String column, Class<K> key, Class<V> value) {
    return getMap(position(column), key, value);
  }

  /** Stops the read and frees its memory. Closing twice does nothing. */
  @Override
  void close();
}

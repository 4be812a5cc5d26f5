package dev.nativesource.cli.output;

import dev.nativesource.schema.SourceSchema;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;

/** A way to write rows. Each holds one batch at a time, and flushes after it. */
public enum Format {
  TABLE,
  JSONL,
  ARROW;

  /** Writes every batch. It closes neither the reader nor the stream. */
  public void write(SourceSchema schema, ArrowReader batches, OutputStream out) throws IOException {
    switch (this) {
      case TABLE -> Table.write(schema, batches, out);
      case JSONL -> JsonLines.write(batches, out);
      case ARROW -> writeArrow(batches, out);
    }
  }

  private static void writeArrow(ArrowReader batches, OutputStream out) throws IOException {
    // Closing the writer would mark the end of the stream even after a failure.
    var writer = new ArrowStreamWriter(batches.getVectorSchemaRoot(), null, out);
    while (batches.loadNextBatch()) {
      writer.writeBatch();
      out.flush();
    }
    writer.end();
    out.flush();
  }
}

package dev.nativesource.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Prints rows in aligned columns under a heading. It holds back one page of rows to measure them,
 * and a later page can only widen a column. No cell is cut. Not thread-safe.
 */
public final class Grid {
  private static final int PAGE_ROWS = 1000;
  private static final int PAGE_CHARACTERS = 1 << 20;

  /** A wider cell sticks out, so that one long value does not pad every other row. */
  private static final int MAX_WIDTH = 60;

  private final Writer out;
  private final IntPredicate rightAligned;
  private final int[] widths;
  private final List<List<String>> page = new ArrayList<>();
  private long characters;
  private boolean ruled;

  public Grid(OutputStream out, List<String> headings, IntPredicate rightAligned) {
    this.out = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
    this.rightAligned = rightAligned;
    this.widths = new int[headings.size()];
    hold(headings);
  }

  public static Grid leftAligned(OutputStream out, String... headings) {
    return new Grid(out, List.of(headings), column -> false);
  }

  public void add(List<String> cells) throws IOException {
    hold(cells);
    if (page.size() > PAGE_ROWS || characters > PAGE_CHARACTERS) {
      flush();
    }
  }

  /** Prints the rows that are held back. */
  public void flush() throws IOException {
    for (List<String> row : page) {
      print(row);
      if (!ruled) {
        print(Arrays.stream(widths).mapToObj("-"::repeat).toList());
        ruled = true;
      }
    }
    page.clear();
    characters = 0;
    out.flush();
  }

  private void hold(List<String> cells) {
    List<String> row = new ArrayList<>(cells);
    row.replaceAll(Text::printable);
    for (int i = 0; i < widths.length; i++) {
      widths[i] = Math.max(widths[i], Math.min(Text.width(row.get(i)), MAX_WIDTH));
      characters += row.get(i).length() + 1;
    }
    page.add(row);
  }

  private void print(List<String> row) throws IOException {
    var line = new StringBuilder();
    for (int i = 0; i < widths.length; i++) {
      String cell = row.get(i);
      String padding = " ".repeat(Math.max(widths[i] - Text.width(cell), 0));
      line.append(i == 0 ? "" : "  ");
      if (rightAligned.test(i)) {
        line.append(padding).append(cell);
      } else {
        line.append(cell).append(i == widths.length - 1 ? "" : padding);
      }
    }
    out.append(line.append('\n'));
  }
}

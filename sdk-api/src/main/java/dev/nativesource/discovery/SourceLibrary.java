package dev.nativesource.discovery;

import java.nio.file.Path;

/** A source's name, as its library spells it, and the file of that library. */
public record SourceLibrary(String name, Path file) {}

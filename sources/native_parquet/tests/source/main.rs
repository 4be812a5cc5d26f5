//! The source, driven through its traits on real files. One binary keeps the build short.

mod arrow_types;
mod changes;
mod checksums;
mod directories;
mod encoding;
mod errors;
mod file_format;
mod files;
mod footers;
mod kills;
mod large_values;
mod nested;
mod pages;
mod public_files;
mod races;
mod random;
mod scan;
mod settings;
mod sink;
mod sizes;
mod statistics;
mod threads;
mod types;
mod untyped;
mod writers;
mod writing;

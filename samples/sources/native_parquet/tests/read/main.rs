//! The source, driven through its traits on real files. One binary keeps the build short.

mod directories;
mod errors;
mod files;
mod public_files;
mod random;
mod scan;
mod sizes;
mod statistics;
mod types;
mod untyped;
mod writers;

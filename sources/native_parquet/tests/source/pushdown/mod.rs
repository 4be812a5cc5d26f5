//! The work that the source takes over beyond filters, limits and columns.

mod aggregates;
mod blooms;
mod fields;
mod layout;
mod runtime_filters;
mod top_n;

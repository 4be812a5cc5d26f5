//! What is known of the statistics of certain writers, by the name that they leave in a footer.

/// Arrow C++ compared the bytes of decimals as signed.
pub(super) fn misorders_decimals(writer: &str) -> bool {
    is_arrow_cpp_before(4, writer)
}

/// Arrow C++ counted no nulls in a dictionary array of strings, such as a categorical of pandas.
pub(super) fn misses_nulls(writer: &str) -> bool {
    is_arrow_cpp_before(6, writer)
}

/// Whether a string that is flagged as an exact bound occurs in its chunk. Other writers may take their
/// bounds from all values of an enum.
pub(super) fn flags_exact_bounds(writer: &str) -> bool {
    let known = [
        "parquet-mr-compatible native_parquet ",
        "parquet-cpp-arrow ",
        "parquet-mr ",
        "parquet-rs ",
    ];
    known.iter().any(|name| writer.starts_with(name))
}

fn is_arrow_cpp_before(release: u32, writer: &str) -> bool {
    let version = writer.strip_prefix("parquet-cpp-arrow version ");
    let major = version.and_then(|version| version.split('.').next()?.parse::<u32>().ok());
    writer.starts_with("parquet-cpp") && major.is_none_or(|major| major < release)
}

//! The messages of `proto/`, which documents them.
//!
//! `cargo run -p wire_generator` writes `generated/`. It is checked in, so that an author's build
//! needs neither a compiler of `.proto` files nor the files themselves.

mod nativesource {
    pub mod extensions {
        include!("generated/nativesource.extensions.rs");
    }
}

mod spark {
    pub mod datasource {
        include!("generated/spark.datasource.rs");
    }
}

pub mod files {
    include!("generated/nativesource.files.rs");
}

use nativesource::extensions;
use spark::datasource as version1;

pub use extensions::call_reply_companion::Reply as ExtensionReply;
pub use extensions::call_request_companion::Call as ExtensionCall;
pub use extensions::*;
pub use files::file_request::Request as FileCall;
pub use version1::call_reply::Reply;
pub use version1::call_request::Call;
pub use version1::data_type::Kind;
pub use version1::open_request::Object;
pub use version1::stream_request::Stream;
pub use version1::*;

impl From<Vec<String>> for ColumnPath {
    fn from(names: Vec<String>) -> Self {
        Self { names }
    }
}

/// A size as an `int64`, which must not turn negative.
pub(crate) fn saturate(size: u64) -> i64 {
    size.try_into().unwrap_or(i64::MAX)
}

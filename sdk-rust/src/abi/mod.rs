//! The C side of the contract. All of the SDK's unsafe code is in this module.

mod failure;
mod files;
mod functions;
mod host;
mod input;
mod stream;

pub(crate) use failure::{catch, describe, guard};
pub use files::{Buffer, FileFunction, connect, read_local_ranges};
pub(crate) use files::{Connection, Descriptor};
pub use functions::{ABI_VERSION, Sink, call, close, last_error, open, stream};
pub use host::Host;

/// Defines the library's six C functions, for one source or several. Call it once, in a `cdylib`:
/// `nativesource::export!(Orders, Customers);`
#[macro_export]
macro_rules! export {
    ($($source:ty),+ $(,)?) => {
        const _: () = {
            #[cfg(panic = "abort")]
            compile_error!("a source must be built with panic = \"unwind\", or a panic would end its host");

            use ::std::ffi::{c_char, c_int, c_void};
            use $crate::__private as sdk;

            static SOURCES: [sdk::Registration; [$(stringify!($source)),+].len()] =
                [$(sdk::Registration::of::<$source>()),+];
            const _: () = sdk::check_names(&[$(<$source as $crate::Source>::NAME),+]);

            #[unsafe(no_mangle)]
            extern "C" fn spark_ds_abi_version() -> i32 {
                sdk::ABI_VERSION
            }

            #[unsafe(no_mangle)]
            extern "C" fn spark_ds_last_error() -> *const c_char {
                sdk::last_error()
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn spark_ds_open(
                host: *const sdk::Host,
                request: *const u8,
                length: i64,
                reply: sdk::Sink,
                sink: *mut c_void,
                handle: *mut *mut c_void,
            ) -> c_int {
                unsafe { sdk::open(&SOURCES, host, request, length, reply, sink, handle) }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn spark_ds_call(
                handle: *mut c_void,
                request: *const u8,
                length: i64,
                reply: sdk::Sink,
                sink: *mut c_void,
            ) -> c_int {
                unsafe { sdk::call(handle, request, length, reply, sink) }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn spark_ds_stream(
                handle: *mut c_void,
                request: *const u8,
                length: i64,
                input: *mut $crate::arrow::ffi_stream::FFI_ArrowArrayStream,
                output: *mut $crate::arrow::ffi_stream::FFI_ArrowArrayStream,
            ) -> c_int {
                unsafe { sdk::stream(handle, request, length, input, output) }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn spark_ds_close(handle: *mut c_void) {
                unsafe { sdk::close(handle) }
            }
        };
    };
}

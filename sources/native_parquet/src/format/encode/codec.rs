//! Compressing pages, at the levels that Spark's writer uses.

use std::io::Write;

use nativesource::Result;
use parquet::basic::Compression;
use serde::{Deserialize, Serialize};

/// Hadoop's decompressor has a buffer of 256 KiB for each piece, before and after.
const HADOOP_PIECE_BYTES: usize = 128 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Codec {
    Uncompressed,
    Snappy,
    Gzip,
    Zstd,
    HadoopLz4,
    Lz4,
    Brotli,
}

impl Codec {
    pub const NAMES: &[(&str, Self)] = &[
        ("none", Self::Uncompressed),
        ("uncompressed", Self::Uncompressed),
        ("snappy", Self::Snappy),
        ("gzip", Self::Gzip),
        ("zstd", Self::Zstd),
        ("lz4", Self::HadoopLz4),
        ("lz4_raw", Self::Lz4),
        ("brotli", Self::Brotli),
    ];

    /// What Spark puts before `.parquet`.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Uncompressed => "",
            Self::Snappy => ".snappy",
            Self::Gzip => ".gz",
            Self::Zstd => ".zstd",
            Self::HadoopLz4 => ".lz4hadoop",
            Self::Lz4 => ".lz4raw",
            Self::Brotli => ".br",
        }
    }

    pub(super) fn compression(self) -> Compression {
        match self {
            Self::Uncompressed => Compression::UNCOMPRESSED,
            Self::Snappy => Compression::SNAPPY,
            Self::Gzip => Compression::GZIP(Default::default()),
            Self::Zstd => Compression::ZSTD(Default::default()),
            Self::HadoopLz4 => Compression::LZ4,
            Self::Lz4 => Compression::LZ4_RAW,
            Self::Brotli => Compression::BROTLI(Default::default()),
        }
    }
}

/// Keeps a codec's tables from one page to the next.
pub(super) struct Compressor {
    codec: Codec,
    snappy: Option<Box<snap::raw::Encoder>>,
    zstd: Option<zstd::bulk::Compressor<'static>>,
}

impl Compressor {
    pub fn new(codec: Codec) -> Self {
        let (snappy, zstd) = (None, None);
        Self {
            codec,
            snappy,
            zstd,
        }
    }

    pub fn compress(&mut self, page: Vec<u8>) -> Result<Vec<u8>> {
        Ok(match self.codec {
            Codec::Uncompressed => page,
            Codec::Snappy => {
                let encoder = self
                    .snappy
                    .get_or_insert_with(|| snap::raw::Encoder::new().into());
                encoder.compress_vec(&page)?
            }
            Codec::Zstd => self.zstd.get_or_insert_default().compress(&page)?,
            Codec::Gzip => {
                let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
                encoder.write_all(&page)?;
                encoder.finish()?
            }
            Codec::Lz4 => lz4_flex::block::compress(&page),
            Codec::HadoopLz4 => {
                let mut framed = Vec::new();
                for piece in page.chunks(HADOOP_PIECE_BYTES) {
                    let compressed = lz4_flex::block::compress(piece);
                    framed.extend((piece.len() as u32).to_be_bytes());
                    framed.extend((compressed.len() as u32).to_be_bytes());
                    framed.extend(compressed);
                }
                framed
            }
            Codec::Brotli => {
                let (quality, window_bits) = (1, 22);
                let mut encoder =
                    brotli::CompressorWriter::new(Vec::new(), 4096, quality, window_bits);
                encoder.write_all(&page)?;
                encoder.into_inner()
            }
        })
    }
}

//! Clearing the views of null strings and binaries.
//!
//! The format leaves them undefined and Arrow Java leaves old bytes there, but Arrow's Rust arrays need
//! every view to be valid. The repair is made to the message, so that no validation is turned off.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_ipc::convert::IpcSchemaEncoder;
use arrow_ipc::reader::read_record_batch;
use arrow_ipc::{
    BodyCompression, BodyCompressionArgs, Buffer as Span, FieldNode, MessageArgs, MessageHeader,
    MetadataVersion, RecordBatchArgs,
};
use nativesource::arrow::array::{Array, AsArray, layout};
use nativesource::arrow::buffer::Buffer;
use nativesource::arrow::datatypes::{DataType, Field, Schema};
use nativesource::{Context, Result};

use crate::decoder::Encoded;
use crate::ipc::parse_header;

const VIEW_BYTES: usize = 16;

/// In a compressed body, this stands before a buffer that was left as it is.
const UNCOMPRESSED: [u8; 8] = (-1i64).to_le_bytes();

pub struct Rewritten {
    header: Vec<u8>,
    body: Buffer,
}

impl Rewritten {
    pub fn encoded(&self) -> Result<Encoded<'_>> {
        let message = parse_header(&self.header)?;
        Ok(Encoded {
            header: message.header_as_record_batch().context("no batch")?,
            body: &self.body,
            version: message.version(),
        })
    }
}

/// The batch with clean copies of its views after its body. `None` if the selected columns have no null
/// view, or if the batch is damaged in another way.
pub fn clear(batch: Encoded, schema: &Schema, projection: Option<&[usize]>) -> Option<Rewritten> {
    let mut contents = Contents {
        rows: batch.header.length(),
        nodes: batch.header.nodes()?.iter().copied().collect(),
        spans: batch.header.buffers()?.iter().copied().collect(),
        data_buffer_counts: batch.header.variadicBufferCounts()?.iter().collect(),
    };
    let arrays = contents.views_with_nulls(schema, projection, batch.version)?;
    if arrays.is_empty() {
        return None;
    }
    let mut body = batch.body.to_vec();
    for (node, validity) in arrays {
        let spans = contents.spans.get_mut(validity..validity + 2)?;
        let start = body.len();
        if batch.header.compression().is_some() {
            body.extend(UNCOMPRESSED);
        }
        body.extend(cleared_views(batch, node, spans)?);
        spans[1] = Span::new(start as i64, (body.len() - start) as i64);
    }
    Some(contents.rewrite(batch, Buffer::from_vec(body)))
}

/// Reads the views as opaque values, which has Arrow decompress them and check their sizes.
fn cleared_views(batch: Encoded, node: FieldNode, spans: &[Span]) -> Option<Vec<u8>> {
    let contents = Contents {
        rows: node.length(),
        nodes: vec![node],
        spans: spans.into(),
        data_buffer_counts: Vec::new(),
    };
    let alone = contents.rewrite(batch, batch.body.clone());
    let Encoded {
        header,
        body,
        version,
    } = alone.encoded().ok()?;
    let column = Field::new("", DataType::FixedSizeBinary(VIEW_BYTES as i32), true);
    let schema = Arc::new(Schema::new(vec![column]));
    let views = read_record_batch(body, header, schema, &HashMap::new(), None, &version).ok()?;
    let views = views.column(0).as_fixed_size_binary();
    let mut bytes = Vec::with_capacity(views.len() * VIEW_BYTES);
    for view in views {
        bytes.extend(view.unwrap_or(&[0; VIEW_BYTES]));
    }
    Some(bytes)
}

/// What the header of a batch says about its body.
struct Contents {
    rows: i64,
    /// One for each array, parents before their children.
    nodes: Vec<FieldNode>,
    /// The buffers of those arrays, in the same order.
    spans: Vec<Span>,
    /// One for each array of views.
    data_buffer_counts: Vec<i64>,
}

impl Contents {
    /// The node of each such array, and which span is its validity. The next one is its views.
    fn views_with_nulls(
        &self,
        schema: &Schema,
        projection: Option<&[usize]>,
        version: MetadataVersion,
    ) -> Option<Vec<(FieldNode, usize)>> {
        let (mut nodes, mut counts) = (self.nodes.iter(), self.data_buffer_counts.iter());
        let (mut found, mut span) = (Vec::new(), 0);
        for (index, column) in schema.fields().iter().enumerate() {
            let is_selected = projection.is_none_or(|selected| selected.contains(&index));
            let mut pending = vec![column.data_type()];
            while let Some(data_type) = pending.pop() {
                let (node, layout) = (*nodes.next()?, layout(data_type));
                if layout.variadic {
                    if is_selected && node.null_count() > 0 {
                        found.push((node, span));
                    }
                    span += u32::try_from(*counts.next()?).ok()? as usize;
                }
                let is_old_union =
                    matches!(data_type, DataType::Union(..)) && version < MetadataVersion::V5;
                let has_validity = layout.can_contain_null_mask || is_old_union;
                span += usize::from(has_validity) + layout.buffers.len();
                pending.extend(children(data_type).into_iter().rev());
            }
        }
        Some(found)
    }

    /// A message of these contents, with the version and the codec of `original`.
    fn rewrite(&self, original: Encoded, body: Buffer) -> Rewritten {
        // Arrow does not export the type of its builder.
        let mut builder = IpcSchemaEncoder::new().schema_to_fb(&Schema::empty());
        builder.reset();
        let batch = RecordBatchArgs {
            length: self.rows,
            nodes: Some(builder.create_vector(&self.nodes)),
            buffers: Some(builder.create_vector(&self.spans)),
            variadicBufferCounts: Some(builder.create_vector(&self.data_buffer_counts)),
            compression: original.header.compression().map(|compression| {
                let (codec, method) = (compression.codec(), compression.method());
                BodyCompression::create(&mut builder, &BodyCompressionArgs { codec, method })
            }),
        };
        let message = MessageArgs {
            version: original.version,
            header_type: MessageHeader::RecordBatch,
            header: Some(arrow_ipc::RecordBatch::create(&mut builder, &batch).as_union_value()),
            ..MessageArgs::default()
        };
        let message = arrow_ipc::Message::create(&mut builder, &message);
        builder.finish(message, None);
        let header = builder.finished_data().into();
        Rewritten { header, body }
    }
}

/// The values of a dictionary are in messages of their own.
fn children(data_type: &DataType) -> Vec<&DataType> {
    use DataType::*;
    match data_type {
        List(child)
        | LargeList(child)
        | ListView(child)
        | LargeListView(child)
        | FixedSizeList(child, _)
        | Map(child, _) => vec![child.data_type()],
        Struct(fields) => fields.iter().map(|field| field.data_type()).collect(),
        Union(fields, _) => fields.iter().map(|(_, field)| field.data_type()).collect(),
        RunEndEncoded(ends, values) => vec![ends.data_type(), values.data_type()],
        _ => Vec::new(),
    }
}

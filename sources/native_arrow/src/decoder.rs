//! Turning the messages of one file into batches. Arrow validates every array.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_ipc::reader::read_record_batch;
use arrow_ipc::{DictionaryBatch, MetadataVersion};
use nativesource::arrow::array::{ArrayRef, RecordBatch};
use nativesource::arrow::buffer::Buffer;
use nativesource::arrow::compute::concat;
use nativesource::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use nativesource::{Context, Result};

use crate::ipc::{Message, parse_header};
use crate::{decimals, null_views};

/// A batch as a message holds it.
#[derive(Clone, Copy)]
pub struct Encoded<'a> {
    pub header: arrow_ipc::RecordBatch<'a>,
    pub body: &'a Buffer,
    pub version: MetadataVersion,
}

pub struct Decoder {
    schema: SchemaRef,
    projection: Option<Vec<usize>>,
    /// For each dictionary, the one column of its batches.
    value_schemas: HashMap<i64, SchemaRef>,
    dictionaries: HashMap<i64, ArrayRef>,
}

impl Decoder {
    pub fn new(schema: SchemaRef, projection: Vec<usize>) -> Self {
        // Arrow searches a projection once for each column of each batch.
        let whole = projection.iter().copied().eq(0..schema.fields().len());
        let fields = schema.flattened_fields();
        Self {
            value_schemas: fields.into_iter().filter_map(value_schema).collect(),
            schema,
            projection: (!whole).then_some(projection),
            dictionaries: HashMap::new(),
        }
    }

    /// `None` for a dictionary, which is kept for the batches that follow.
    pub fn decode(&mut self, message: &Message) -> Result<Option<RecordBatch>> {
        let header = parse_header(&message.header)?;
        let (body, version) = (&message.body, header.version());
        let dictionary = header.header_as_dictionary_batch();
        let header = dictionary.map_or(header.header_as_record_batch(), |batch| batch.data());
        let encoded = Encoded {
            header: header.context("it has a message that is neither a batch nor a dictionary")?,
            body,
            version,
        };
        match dictionary {
            Some(dictionary) => self.keep(dictionary, encoded).map(|()| None),
            None => self
                .read(encoded, &self.schema, self.projection.as_deref())
                .map(Some),
        }
    }

    fn keep(&mut self, dictionary: DictionaryBatch, encoded: Encoded) -> Result<()> {
        let id = dictionary.id();
        let schema = self.value_schemas.get(&id);
        let schema = schema.with_context(|| format!("no column has its dictionary {id}"))?;
        let mut values = self.read(encoded, schema, None)?.column(0).clone();
        if dictionary.isDelta() {
            let old = self.dictionaries.get(&id);
            let old = old.with_context(|| format!("it extends dictionary {id}, which it lacks"))?;
            values = concat(&[old, &values])?;
        }
        self.dictionaries.insert(id, values);
        Ok(())
    }

    fn read(
        &self,
        encoded: Encoded,
        schema: &SchemaRef,
        projection: Option<&[usize]>,
    ) -> Result<RecordBatch> {
        let read = |Encoded {
                        header,
                        body,
                        version,
                    }: Encoded| {
            let (schema, dictionaries) = (schema.clone(), &self.dictionaries);
            read_record_batch(body, header, schema, dictionaries, projection, &version)
        };
        // Only a batch that Arrow refuses pays for the repair.
        let batch = match read(encoded) {
            Ok(batch) => batch,
            Err(refusal) => {
                let repaired = null_views::clear(encoded, schema, projection);
                read(repaired.ok_or(refusal)?.encoded()?)?
            }
        };
        decimals::check(&batch)?;
        Ok(batch)
    }
}

fn value_schema(field: &Field) -> Option<(i64, SchemaRef)> {
    let DataType::Dictionary(_, values) = field.data_type() else {
        return None;
    };
    #[expect(deprecated, reason = "Arrow's own readers have no other way either")]
    let id = field.dict_id()?;
    let column = Field::new(field.name(), values.as_ref().clone(), true);
    Some((id, Arc::new(Schema::new(vec![column]))))
}

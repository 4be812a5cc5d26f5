use nativesource::arrow::array::{Int64Array, RecordBatch};
use nativesource::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use nativesource::*;
use std::{iter, sync::Arc};

#[derive(serde::Serialize, serde::Deserialize)]
struct Squares(u16);

impl Source for Squares {
    const NAME: &str = "squares";
    const OPERATIONS: Operations<Self> = Operations::new().scan();
    fn open(options: &Options) -> Result<Self> {
        Ok(Squares(options.parse("thousands")?.unwrap_or(1)))
    }
    fn schema(&self) -> Result<Option<SchemaRef>> {
        let square = Field::new("square", DataType::Int64, false);
        Ok(Some(Arc::new(Schema::new(vec![square]))))
    }
}

impl Scan for Squares {
    type Reader = Self;
    fn plan(self, _: &ScanRequest) -> Result<Plan<Self>> {
        let partitions = 0..i64::from(self.0);
        Ok(Plan::new(self, partitions))
    }
}

impl ReaderFactory for Squares {
    type Partition = i64;
    fn read(self, thousand: i64, request: ReadRequest) -> Result<impl Batches> {
        let numbers = thousand * 1000..(thousand + 1) * 1000;
        let squares = Int64Array::from_iter_values(numbers.map(|n| n * n));
        let batch = RecordBatch::try_new(request.scan.schema, vec![Arc::new(squares)])?;
        Ok(iter::once(Ok(batch)))
    }
}

export!(Squares);

//! A table as a folder of Parquet files, each encoded on a thread of its own.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use anyhow::Result;
use parquet::basic::{Compression, Encoding};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;

const ROWS_PER_FILE: usize = 1 << 20;
/// Each holds the rows of one file.
const MOST_THREADS: usize = 8;
const TEXTS_PER_BATCH: usize = 4096;
/// The cell of an [`Column::Optional`] that has no value.
pub const NULL: i64 = i64::MIN;

/// What the integer cells of a column stand for.
pub enum Column {
    Integer,
    Optional,
    /// Its bits.
    Float,
    Flag,
    /// A position among these.
    Text(Vec<ByteArray>),
}

impl Column {
    pub fn text<'a>(texts: impl IntoIterator<Item = &'a str>) -> Column {
        Column::Text(texts.into_iter().map(ByteArray::from).collect())
    }

    fn declaration(&self, name: &str) -> String {
        match self {
            Column::Integer => format!("required int64 {name};"),
            Column::Optional => format!("optional int64 {name};"),
            Column::Float => format!("required double {name};"),
            Column::Flag => format!("required boolean {name};"),
            Column::Text(_) => format!("required binary {name} (STRING);"),
        }
    }

    fn write(&self, cells: &[i64], mut writer: SerializedColumnWriter) -> parquet::errors::Result<()> {
        match self {
            Column::Integer => _ = writer.typed::<Int64Type>().write_batch(cells, None, None)?,
            Column::Optional => {
                let levels: Vec<i16> = cells.iter().map(|&cell| (cell != NULL).into()).collect();
                let values: Vec<i64> = cells.iter().copied().filter(|&cell| cell != NULL).collect();
                writer.typed::<Int64Type>().write_batch(&values, Some(&levels), None)?;
            }
            Column::Float => {
                let values: Vec<f64> = cells.iter().map(|&cell| f64::from_bits(cell as u64)).collect();
                writer.typed::<DoubleType>().write_batch(&values, None, None)?;
            }
            Column::Flag => {
                let values: Vec<bool> = cells.iter().map(|&cell| cell != 0).collect();
                writer.typed::<BoolType>().write_batch(&values, None, None)?;
            }
            Column::Text(texts) => {
                for batch in cells.chunks(TEXTS_PER_BATCH) {
                    let values: Vec<ByteArray> = batch.iter().map(|&cell| texts[cell as usize].clone()).collect();
                    writer.typed::<ByteArrayType>().write_batch(&values, None, None)?;
                }
            }
        }
        writer.close()
    }
}

type Columns = Arc<[(&'static str, Column)]>;

pub fn is_file_name(name: &str) -> bool {
    name.strip_prefix("part-")
        .and_then(|rest| rest.strip_suffix(".parquet"))
        .is_some_and(|own| own.parse::<u32>().is_ok())
}

pub struct TableWriter<const N: usize> {
    name: &'static str,
    columns: Columns,
    cells: [Vec<i64>; N],
    files: usize,
}

impl<const N: usize> TableWriter<N> {
    pub fn new(name: &'static str, columns: [(&'static str, Column); N]) -> Self {
        TableWriter { name, columns: columns.into(), cells: [const { Vec::new() }; N], files: 0 }
    }

    #[inline]
    pub fn push(&mut self, row: [i64; N], encoders: &mut Encoders) -> Result<()> {
        if self.cells[0].len() == ROWS_PER_FILE {
            self.hand_over(ROWS_PER_FILE, encoders)?;
        }
        self.cells.iter_mut().zip(row).for_each(|(column, cell)| column.push(cell));
        Ok(())
    }

    /// An empty table gets a file too, so that queries find its columns.
    pub fn finish(mut self, encoders: &mut Encoders) -> Result<()> {
        self.hand_over(0, encoders)
    }

    fn hand_over(&mut self, room: usize, encoders: &mut Encoders) -> Result<()> {
        let (folder, columns) = (encoders.folder.join(self.name), self.columns.clone());
        let cells = std::mem::replace(&mut self.cells, std::array::from_fn(|_| Vec::with_capacity(room)));
        fs::create_dir_all(&folder)?;
        let file = File::create_new(folder.join(format!("part-{:05}.parquet", self.files)))?;
        self.files += 1;
        encoders.wait_for(encoders.threads - 1)?;
        encoders.running.push_back(thread::spawn(move || encode(file, &columns, &cells)));
        Ok(())
    }
}

pub struct Encoders {
    folder: PathBuf,
    threads: usize,
    running: VecDeque<JoinHandle<parquet::errors::Result<()>>>,
}

impl Encoders {
    pub fn new(folder: &Path, cores: usize) -> Encoders {
        Encoders { folder: folder.to_owned(), threads: cores.min(MOST_THREADS), running: VecDeque::new() }
    }

    pub fn finish(mut self) -> Result<()> {
        self.wait_for(0)
    }

    fn wait_for(&mut self, most_running: usize) -> Result<()> {
        let due = self.running.len().saturating_sub(most_running);
        Ok(self.running.drain(..due).try_for_each(|thread| thread.join().expect("no encoder panics"))?)
    }
}

fn encode(file: File, columns: &Columns, cells: &[Vec<i64>]) -> parquet::errors::Result<()> {
    let declarations: String = columns.iter().map(|(name, column)| column.declaration(name)).collect();
    let mut properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    for &(name, _) in columns.iter().filter(|(_, column)| matches!(column, Column::Integer | Column::Optional)) {
        properties = properties
            .set_column_dictionary_enabled(name.into(), false)
            .set_column_encoding(name.into(), Encoding::DELTA_BINARY_PACKED);
    }
    let schema = parse_message_type(&format!("message table {{ {declarations} }}"))?;
    let mut writer = SerializedFileWriter::new(file, schema.into(), properties.build().into())?;
    let mut rows = writer.next_row_group()?;
    for ((_, column), cells) in columns.iter().zip(cells) {
        column.write(cells, rows.next_column()?.expect("the schema has it"))?;
    }
    rows.close()?;
    writer.close().map(drop)
}

//! The queries about a run's I/O, and the listings that are too long to be an answer.

use serde::{Deserialize, Serialize};
use tracedrop_analysis::io::{
    self, Extent, IoFilter, IoReport, Offsets, OperationRow, Operations, RegionMap, WindowBins, WindowRows,
};
use tracedrop_analysis::{Result, Scope, Unavailable};
use tracedrop_model::{IoKind, Pace};
use tracedrop_render::io_tables;
use tracedrop_render::table::{Cell, Column, CsvWriter};

use crate::Trace;
use crate::queries::Query;

const ROWS_BETWEEN_PAUSES: usize = 1024;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IoOf(pub Scope, pub IoFilter);

impl Query for IoOf {
    type Answer = IoReport;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<IoReport> {
        io::report(&trace.select(&self.0)?, &self.1, pace).await
    }
}

/// With the size of a window in seconds, unless any will do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IoWindowsOf(pub Scope, pub IoFilter, pub Option<f64>);

impl Query for IoWindowsOf {
    type Answer = WindowBins;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<WindowBins> {
        io::window_bins(&trace.select(&self.0)?, &self.1, self.2, pace).await
    }
}

/// With the size of a region in bytes, unless any will do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IoRegionsOf(pub Scope, pub Vec<Extent>, pub Option<u64>);

impl Query for IoRegionsOf {
    type Answer = RegionMap;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<RegionMap> {
        let size = self.2.unwrap_or(io::usual_region_bytes(&self.1));
        io::region_map(&trace.select(&self.0)?, &self.1, size, pace).await
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IoOffsetsOf(pub Scope, pub Extent);

impl Query for IoOffsetsOf {
    type Answer = Offsets;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<Offsets> {
        io::offsets(&trace.select(&self.0)?, self.1, pace).await
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FirstIoOperations {
    pub scope: Scope,
    pub filter: IoFilter,
    pub kind: Option<IoKind>,
    pub limit: usize,
}

impl Query for FirstIoOperations {
    type Answer = Vec<OperationRow>;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<Vec<OperationRow>> {
        let (mut operations, mut rows) =
            (Operations::new(&trace.select(&self.scope)?, &self.filter, self.kind)?, Vec::new());
        while let Some(more) = operations.next_rows(pace).await {
            rows.extend(more.into_iter().take(self.limit - rows.len()));
            if rows.len() == self.limit {
                break;
            }
        }
        Ok(rows)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Listed {
    Windows { size_s: Option<f64> },
    Regions { size_bytes: u64 },
    Operations(Option<IoKind>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IoListing {
    pub scope: Scope,
    pub filter: IoFilter,
    pub listed: Listed,
}

impl IoListing {
    pub fn columns(&self) -> Vec<Column> {
        match self.listed {
            Listed::Windows { .. } => io_tables::window_columns(),
            Listed::Regions { .. } => io_tables::region_columns(),
            Listed::Operations(_) => io_tables::operation_columns(),
        }
    }

    /// Ends at the first error of `take`.
    pub async fn for_each<E: From<Unavailable>>(
        &self,
        trace: &Trace,
        pace: &Pace,
        mut take: impl FnMut(Vec<Cell>) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let (selection, files) = (trace.select(&self.scope)?, &trace.store.definitions.files);
        match self.listed {
            Listed::Windows { size_s } => {
                let mut windows = WindowRows::new(&selection, &self.filter, size_s)?;
                while let Some(rows) = windows.next_rows(pace).await {
                    rows.iter()
                        .try_for_each(|row| take(io_tables::window_row(row, &files[row.file], selection.clock)))?;
                }
            }
            Listed::Regions { size_bytes } => {
                for (number, row) in io::region_rows(&selection, &self.filter, size_bytes, pace).await?.enumerate() {
                    take(io_tables::region_row(&row, &files[row.file]))?;
                    if number % ROWS_BETWEEN_PAUSES == 0 {
                        pace.pause().await;
                    }
                }
            }
            Listed::Operations(kind) => {
                let mut operations = Operations::new(&selection, &self.filter, kind)?;
                while let Some(rows) = operations.next_rows(pace).await {
                    rows.iter().try_for_each(|row| take(io_tables::operation_row(row)))?;
                }
            }
        }
        Ok(())
    }

    pub async fn write_csv<E>(&self, trace: &Trace, pace: &Pace, out: impl std::io::Write) -> std::result::Result<(), E>
    where
        E: From<Unavailable> + From<std::io::Error>,
    {
        let mut csv = CsvWriter::new(&self.columns(), out)?;
        self.for_each(trace, pace, |row| csv.write(&row).map_err(E::from)).await?;
        Ok(csv.finish()?)
    }
}

//! Blocks of the events that are not calls. Within a block they are sorted by time; blocks may overlap.

use tracedrop_model::{Event, Interval, MessageEnd, Time};

use crate::batch::SealedRows;
use crate::columns::{Reader, Writer};
use crate::rows::{append_cells, cell_time};
use crate::{PageId, Pages, Row, SeriesKind};

pub const BLOCK_ROWS: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub struct SeriesBlock {
    /// From the first start to the last end.
    pub span: Interval,
    /// For message ends, the earliest moment at which one was posted.
    pub first_posted: Time,
    pub len: u32,
    pub page: PageId,
    /// For a full block of counter samples, a few that draw the same picture from afar.
    pub outline: Option<PageId>,
}

/// The events of one series that wait to be sealed.
pub struct RowBuffer {
    pub kind: SeriesKind,
    pub(crate) len: usize,
    /// Row after row.
    pub(crate) cells: Vec<u64>,
}

impl RowBuffer {
    pub fn new(kind: SeriesKind) -> RowBuffer {
        RowBuffer { kind, len: 0, cells: Vec::new() }
    }

    #[inline(always)]
    pub fn push(&mut self, event: &Event) {
        append_cells(event, &mut self.cells);
        self.len += 1;
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Moves the rows into a page at the end of `out`.
    pub(crate) fn seal(&mut self, out: &mut Vec<u8>) -> SealedRows {
        let width = self.cells.len() / self.len;
        let mut rows: Vec<&[u64]> = self.cells.chunks_exact(width).collect();
        rows.sort_by_key(|row| row[0]);
        let end = rows.iter().map(|row| row[0] + row[1]).max().unwrap_or(0);
        let span = Interval { start: cell_time(rows[0][0]), end: cell_time(end) };
        let posted = rows.iter().map(|row| MessageEnd::from_cells(|cell| row[cell]).posted);
        let first_posted = if self.kind == SeriesKind::Receives { posted.min() } else { None }.unwrap_or(span.start);
        let page = Writer::page(out, |writer| {
            writer.number(rows.len() as u64);
            writer.number(width as u64);
            let mut column = Vec::with_capacity(rows.len());
            for cell in 0..width {
                column.clear();
                column.extend(rows.iter().map(|row| row[cell]));
                writer.column(&column);
            }
        });
        self.cells.clear();
        SealedRows { kind: self.kind, span, first_posted, len: std::mem::take(&mut self.len) as u32, page }
    }
}

/// One decoded block at a time, in memory that is reused.
#[derive(Default)]
pub struct Rows {
    len: usize,
    /// Column after column.
    cells: Vec<u64>,
}

impl Rows {
    /// `R` must be the kind of event that the page's series holds.
    #[inline]
    pub fn read<R: Row>(&mut self, pages: &Pages, page: PageId) -> impl ExactSizeIterator<Item = R> + use<'_, R> {
        match pages.get(page) {
            Some(page) => self.decode(&page),
            None => self.len = 0,
        }
        let (cells, len) = (self.cells.as_slice(), self.len);
        // A read that cannot panic is left out by the compiler where the caller has no use for the cell.
        (0..len).map(
            #[inline(always)]
            move |row| R::from_cells(|cell| cells.get(cell * len + row).copied().unwrap_or(0)),
        )
    }

    pub(crate) fn unseal(&mut self, kind: SeriesKind, page: &[u8]) -> RowBuffer {
        self.decode(page);
        let cells = (0..self.len).flat_map(|row| self.cells[row..].iter().step_by(self.len)).copied().collect();
        RowBuffer { kind, len: self.len, cells }
    }

    fn decode(&mut self, page: &[u8]) {
        let mut reader = Reader(page);
        self.len = reader.number() as usize;
        self.cells.resize(self.len * reader.number() as usize, 0);
        self.cells.chunks_exact_mut(self.len).for_each(|column| reader.column(column));
    }
}

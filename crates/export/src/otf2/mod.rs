//! OTF2 as version 3.0 of the library writes it. Strand `n` is location `n`, and process `n` is rank `n`.

mod definitions;
mod encoding;
mod events;

use std::io;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use tracedrop_model::{FileId, Pace};

use self::encoding::{Chunks, MAGIC, SMALLEST_CHUNK_BYTES, Text};
use crate::out::{Out, put};
use crate::teams::Teams;
use crate::{CREATOR, Part, Result};

/// What the events have used, to be defined after them.
#[derive(Default)]
struct Used {
    teams: Teams,
    /// Each is one strand's handle of a file.
    handles: IndexSet<(usize, FileId, u64), FxBuildHasher>,
    /// How many events each strand has.
    events: Vec<u64>,
}

pub(crate) async fn write(part: &Part<'_>, out: &mut Out<'_>, pace: &Pace) -> Result<()> {
    let mut used = Used::default();
    for strand in 0..part.strands.len() {
        out.start(&format!("/{strand}.evt"))?;
        used.teams.start_strand();
        events::write(part, strand, &mut used, out, pace).await?;
        out.start(&format!("/{strand}.def"))?;
        Chunks::new(SMALLEST_CHUNK_BYTES, out).finish(out);
    }
    out.start(".def")?;
    let (count, chunk_bytes) = definitions::write(part, &used, out)?;
    write_anchor(part, count, chunk_bytes, out)?;
    part.lose_series(events::is_held, pace).await;
    Ok(())
}

fn write_anchor(part: &Part, definitions: usize, definition_chunk_bytes: usize, out: &mut Out) -> io::Result<()> {
    let (layout, trace_format, version, plain_files, uncompressed) = (3, 2, [3, 0, 0], 1, 1);
    let wide = |number: usize| (number as u64).to_le_bytes();
    out.start(".otf2")?;
    put!(out, MAGIC, Text("OTF2"), &[layout, trace_format], &version);
    put!(out, &wide(SMALLEST_CHUNK_BYTES), &wide(definition_chunk_bytes), &[plain_files, uncompressed]);
    put!(out, &wide(part.strands.len()), &wide(definitions), Text(""), Text(CREATOR), Text(""));
    // No properties, a trace id, no snapshots and no thumbnails.
    put!(out, &[0; 4], &(part.ticks | 1).to_le_bytes(), &[0; 8], encoding::END_OF_FILE);
    Ok(())
}

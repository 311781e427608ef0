use std::io::{self, BufWriter, Write};

use flate2::Compression;
use flate2::write::DeflateEncoder;
use tracedrop_model::{Definitions, Pace};

use super::Attachments;
use super::directory::{Directory, Home, LaneIndex, LevelIndex, SeriesIndex, TrackIndex};
use super::frames::FrameWriter;
use super::header::Header;
use crate::track::Node;
use crate::{Pages, Pairs, SeriesBlock, SeriesKind, Store, Tally, Track};

/// Writes straight through, and holds little more than the directory. `definitions` stand in for the store's.
pub async fn write(
    (store, pairs): (&Store, &Pairs),
    definitions: Definitions,
    attachments: &Attachments,
    out: &mut dyn Write,
    pace: &Pace,
) -> io::Result<()> {
    let (mut own_pages, mut tally, mut lanes) = (Pages::default(), Tally::default(), Vec::new());
    for (_, lane) in store.lanes() {
        let tracks = lane.tracks.iter().map(|track| track_index(track, &store.pages, &mut own_pages, &mut tally));
        let series = lane.series.iter().map(|(&kind, blocks)| series_index(kind, blocks, pairs));
        lanes.push(LaneIndex { tracks: tracks.collect(), series: series.collect(), totals: lane.totals.clone() });
        pace.pause().await;
    }
    let mut directory = Directory {
        definitions,
        findings: store.findings.clone(),
        matching_notices: pairs.notices.clone(),
        recorded_io: store.recorded_io.clone(),
        attachments: attachments.iter().map(|(name, bytes)| (name.clone(), own_pages.add(bytes))).collect(),
        lanes,
    };
    let mut json = BufWriter::new(DeflateEncoder::new(Vec::new(), Compression::default()));
    serde_json::to_writer(&mut json, &directory)?;
    let (deflated, pages) = (json.into_inner()?.finish()?, directory.pages());
    let header = Header {
        directory_checksum: crc32fast::hash(&deflated),
        directory_bytes: deflated.len() as u64,
        page_bytes: pages.iter().map(|(_, page)| u64::from(page.len)).sum(),
    };
    out.write_all(&[header.encode(), deflated].concat())?;

    let mut frames = FrameWriter::new(out, header.directory_checksum);
    for (done, (home, page)) in pages.iter().enumerate() {
        let home = match home {
            Home::Store => &store.pages,
            Home::Pairs => &pairs.pages,
            Home::Packer => &own_pages,
        };
        let bytes = home.get(**page);
        home.check().map_err(io::Error::other)?;
        if frames.add(bytes.as_deref().unwrap_or_default())? {
            pace.step(done, pages.len()).await;
        }
    }
    frames.finish()
}

fn track_index(track: &Track, pages: &Pages, own_pages: &mut Pages, tally: &mut Tally) -> TrackIndex {
    let level = |nodes: &Vec<Node>| LevelIndex {
        spans: nodes.iter().map(|node| node.span).collect(),
        events: nodes.iter().map(|node| node.events).collect(),
        thumbnails: nodes.iter().map(|node| node.thumbnail.unwrap_or_default()).collect(),
        summaries: nodes.iter().map(|node| node.summary).collect(),
    };
    TrackIndex {
        layer: track.layer,
        depth: track.depth,
        whole: track.whole_summary(pages, tally).map(|page| own_pages.add(&page)).unwrap_or_default(),
        blocks: track.blocks.clone(),
        levels: track.levels.iter().map(level).collect(),
    }
}

fn series_index(kind: SeriesKind, blocks: &[SeriesBlock], pairs: &Pairs) -> SeriesIndex {
    SeriesIndex {
        kind,
        spans: blocks.iter().map(|block| block.span).collect(),
        first_posted: blocks.iter().map(|block| block.span.start.0.wrapping_sub(block.first_posted.0)).collect(),
        rows: blocks.iter().map(|block| block.len).collect(),
        blocks: blocks.iter().map(|block| block.page).collect(),
        outlines: blocks.iter().map(|block| block.outline.unwrap_or_default()).collect(),
        partners: blocks.iter().map(|block| pairs.by_block.get(&block.page).copied().unwrap_or_default()).collect(),
    }
}

use std::io::Read;
use std::sync::Arc;

use flate2::read::DeflateDecoder;
use tracedrop_model::Time;
use tracedrop_source::ReadAt;

use super::directory::{Directory, LaneIndex, LevelIndex, SeriesIndex, TrackIndex};
use super::frames::Frames;
use super::header::{CUT_SHORT, HEADER_BYTES, Header};
use super::{Attachments, damaged};
use crate::cache::Cache;
use crate::track::Node;
use crate::{LaneData, Pages, Pairs, SeriesBlock, Store, Track, Unreadable};

/// Far more than 10^10 events need, and less than a browser's heap.
const LONGEST_DIRECTORY_BYTES: u64 = 1 << 30;

pub struct Packed {
    pub store: Store,
    pub pairs: Pairs,
    pub attachments: Attachments,
}

/// The length of the file that begins with `head`.
pub fn stated_len(name: &str, head: &[u8]) -> Result<u64, Unreadable> {
    Ok(Header::decode(name, head)?.frames().end)
}

/// Reads the directory and the attachments. Pages are read when they are needed, and up to `budget_bytes` are kept.
/// The errors of `file` are shown to the user as they are.
pub fn open(name: &str, file: Box<dyn ReadAt>, len: u64, budget_bytes: usize) -> Result<Packed, Unreadable> {
    let read = |range| file.read_at(range).map_err(|error| Unreadable(error.to_string()));
    let header = Header::decode(name, &read(0..HEADER_BYTES.min(len))?)?;
    let place = header.frames();
    if place.end > len {
        return Err(damaged(name, CUT_SHORT));
    }
    let deflated = read(HEADER_BYTES..place.start.min(LONGEST_DIRECTORY_BYTES))?;
    if crc32fast::hash(&deflated) != header.directory_checksum {
        return Err(damaged(name, "its directory fails its checksum"));
    }
    let mut directory = parse(&deflated).map_err(|cause| {
        Unreadable(format!("{name} is damaged, or holds something that only a newer tracedrop knows ({cause})."))
    })?;
    let mut page_bytes = 0;
    for (_, page) in directory.pages() {
        page.offset = page_bytes;
        page_bytes += u64::from(page.len);
    }
    if page_bytes != header.page_bytes || !directory.is_consistent() {
        return Err(damaged(name, "its directory contradicts itself"));
    }
    let frames = Frames { name: name.to_owned(), file, place, seed: header.directory_checksum };
    let cache = Arc::new(Cache::new(Arc::new(frames), budget_bytes));
    let packed = assemble(directory, || Pages::backed(cache.clone(), page_bytes));
    cache.check().map(|()| packed)
}

fn parse(deflated: &[u8]) -> std::io::Result<Directory> {
    let mut json = Vec::new();
    DeflateDecoder::new(deflated).take(LONGEST_DIRECTORY_BYTES).read_to_end(&mut json)?;
    Ok(serde_json::from_slice(&json)?)
}

fn assemble(directory: Directory, pages: impl Fn() -> Pages) -> Packed {
    let Directory { definitions, findings, matching_notices, recorded_io, attachments, lanes } = directory;
    let mut pairs = Pairs { pages: pages(), notices: matching_notices, ..Pairs::default() };
    let mut store = Store::new(definitions);
    (store.pages, store.findings, store.recorded_io) = (pages(), findings, recorded_io);
    let lane = |LaneIndex { tracks, series, totals }| {
        let partners = series.iter().flat_map(|own| own.blocks.iter().zip(&own.partners));
        pairs.by_block.extend(partners.filter_map(|(&block, partners)| Some((block, partners.unless_empty()?))));
        let series = series.iter().map(|own| (own.kind, series_blocks(own))).collect();
        LaneData { tracks: tracks.into_iter().map(track).collect(), series, totals }
    };
    store.lanes = lanes.into_iter().map(lane).collect();
    let bytes = |page| store.pages.get(page).map(|page| page.to_vec()).unwrap_or_default();
    let attachments = attachments.into_iter().map(|(name, page)| (name, bytes(page))).collect();
    Packed { store, pairs, attachments }
}

fn track(TrackIndex { layer, depth, whole, blocks, levels }: TrackIndex) -> Track {
    let level = |own: LevelIndex| {
        let node = |(index, span): (usize, _)| Node {
            span,
            events: own.events[index],
            thumbnail: own.thumbnails[index].unless_empty(),
            summary: own.summaries[index],
        };
        own.spans.iter().enumerate().map(node).collect()
    };
    Track { layer, depth, whole: whole.unless_empty(), blocks, levels: levels.into_iter().map(level).collect() }
}

fn series_blocks(own: &SeriesIndex) -> Vec<SeriesBlock> {
    let blocks = own.spans.iter().enumerate().map(|(index, span)| SeriesBlock {
        span,
        first_posted: Time(span.start.0.wrapping_sub(own.first_posted[index])),
        len: own.rows[index],
        page: own.blocks[index],
        outline: own.outlines[index].unless_empty(),
    });
    blocks.collect()
}

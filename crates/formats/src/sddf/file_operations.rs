//! Pablo's I/O records. They give a file only by its descriptor, so names and offsets follow from what came before.

use rustc_hash::FxHashMap;
use tracedrop_model::{Event, File, FileId, Interval, IoKind, IoOperation, LaneId, Sink, TextId};

use super::packets::Data;
use super::unverified::{BYTES, FILE_ID, FILE_NAME, IO_RECORDS, OFFSET, WHENCE};

const INTERFACE: &str = "POSIX";
const FROM_POSITION: u8 = 1;
const FROM_END: u8 = 2;

struct Held {
    lane: LaneId,
    span: Interval,
    kind: IoKind,
    descriptor: i64,
    name: Option<TextId>,
    /// The bytes of a transfer, or the offset of a seek.
    amount: i64,
    whence: u8,
}

#[derive(Default)]
pub struct FileOperations(Vec<Held>);

impl FileOperations {
    /// Returns whether the record is one.
    pub fn add(&mut self, data: &Data, lane: LaneId, span: Interval, sink: &mut impl Sink) -> bool {
        let kind = IO_RECORDS.iter().find(|(name, _)| *name == data.descriptor.name);
        let (Some(&(_, kind)), Some(descriptor)) = (kind, data.integer(FILE_ID)) else { return false };
        let name = data.text(FILE_NAME).map(|name| sink.definitions().text(name));
        let amount = data.integer(if kind == IoKind::Seek { OFFSET } else { BYTES }).unwrap_or(0);
        self.0.push(Held {
            lane,
            span,
            kind,
            descriptor,
            name,
            amount,
            whence: data.integer(WHENCE).unwrap_or(0) as u8,
        });
        true
    }

    pub fn finish(mut self, sink: &mut impl Sink) {
        self.0.sort_by_key(|held| held.span.start);
        let mut open = FxHashMap::<(LaneId, i64), (FileId, u64)>::default();
        let mut ends = FxHashMap::<FileId, u64>::default();
        for Held { lane, span, kind, descriptor, name, amount, whence } in self.0 {
            let (key, definitions) = ((lane, descriptor), sink.definitions());
            if kind == IoKind::Open {
                open.remove(&key);
            }
            let (file, position) = open.entry(key).or_insert_with(|| {
                let name = name.map_or_else(|| format!("fd {descriptor}"), |name| definitions.texts[name].clone());
                (definitions.files.intern(File { name, interface: INTERFACE.into() }), 0)
            });
            let (file, end) = (*file, ends.entry(*file).or_default());
            let (bytes, offset, has_failed) = match kind {
                IoKind::Read | IoKind::Write => {
                    let (start, bytes) = (*position, amount.max(0) as u64);
                    *position = start.saturating_add(bytes);
                    *end = if bytes > 0 { *position.max(end) } else { *end };
                    (bytes, Some(start), amount < 0)
                }
                IoKind::Seek => {
                    let origin = match whence {
                        FROM_POSITION => *position,
                        FROM_END => *end,
                        _ => 0,
                    };
                    let target = origin.checked_add_signed(amount);
                    *position = target.unwrap_or(*position);
                    (0, target, target.is_none())
                }
                _ => (0, None, descriptor < 0),
            };
            if kind == IoKind::Close || descriptor < 0 {
                open.remove(&key);
            }
            let handle = descriptor as u64;
            sink.event(
                lane,
                Event::Io(IoOperation { span, kind, file, handle, bytes, offset, is_collective: false, has_failed }),
            );
        }
    }
}

//! File operations.

use rustc_hash::FxHashMap;
use tracedrop_model::{Event, File, Interval, IoKind, IoOperation, Sink, Time};

use super::Reader;
use super::communication::known;
use crate::otf2::layouts::*;

const IS_COLLECTIVE: u64 = 2;

/// The start, mode and flags of the operations under way, by handle and matching id.
pub type Pending = FxHashMap<(u64, u64), (Time, u64, u64)>;

impl<S: Sink> Reader<'_, S> {
    pub(super) fn io(&mut self, id: u8, numbers: [u64; 6]) {
        let operation = match (id, numbers) {
            (IO_CREATE_HANDLE, [handle, ..]) => self.operation(IoKind::Open, handle),
            (IO_DESTROY_HANDLE, [handle, ..]) => self.operation(IoKind::Close, handle),
            (IO_SEEK, [handle, _, _, result, ..]) => {
                let offset = Some(result).filter(|&offset| offset != u64::MAX);
                IoOperation { offset, ..self.operation(IoKind::Seek, handle) }
            }
            (IO_OPERATION_BEGIN, [handle, mode, flags, _, matching, _]) => {
                self.io.insert((handle, matching), (self.time, mode, flags));
                return;
            }
            (IO_OPERATION_CANCELLED, [handle, matching, ..]) => {
                self.io.remove(&(handle, matching));
                return;
            }
            (IO_OPERATION_COMPLETE, [handle, bytes, matching, ..]) => {
                let begun = self.io.remove(&(handle, matching));
                let kind =
                    begun.and_then(|(_, mode, _)| [IoKind::Read, IoKind::Write, IoKind::Flush].get(mode as usize));
                let kind = kind.copied().unwrap_or(IoKind::Other);
                IoOperation {
                    span: self.since(begun.map(|(start, ..)| start)),
                    bytes: known(bytes),
                    is_collective: begun.is_some_and(|(.., flags)| flags & IS_COLLECTIVE != 0),
                    ..self.operation(kind, handle)
                }
            }
            _ => return,
        };
        self.emit(Event::Io(operation));
    }

    fn operation(&mut self, kind: IoKind, handle: u64) -> IoOperation {
        let file = self.context.names.handles.get(&(handle as u32)).copied().unwrap_or_else(|| {
            self.sink.definitions().files.intern(File { name: format!("handle {handle}"), interface: String::new() })
        });
        let span = Interval::at(self.time);
        IoOperation { span, kind, file, handle, bytes: 0, offset: None, is_collective: false, has_failed: false }
    }
}

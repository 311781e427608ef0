//! The data records, under the names that their descriptors give.

use std::ops::ControlFlow;

use super::packets::{Item, Packets};
use crate::plan::Reading;
use crate::{Bookmark, Fields, Header, Record, Result};

pub(crate) async fn read_records(reading: Reading<'_>) -> Result<ControlFlow<()>> {
    let Reading { definitions, job, from, storage, visitor, pace } = reading;
    for (position, file) in job.files.iter().enumerate().skip(from.file) {
        let mut packets =
            Packets::resume(file, storage, if position == from.file { from } else { Bookmark::default() })?;
        while let Some(item) = packets.next()? {
            if packets.input.take_progress() > 0 {
                pace.pause().await;
            }
            let Item::Data(data) = item else { continue };
            let (key, time) = data.stamp().unzip();
            let lane = key.and_then(|key| definitions.lanes.find(&key.lane().key));
            let header = Header { kind: &data.descriptor.name, lane, time };
            if !visitor.wants(&header) {
                continue;
            }
            let names = data.descriptor.fields.iter().map(|field| field.name.clone().into());
            let record = Record { header, file: file.name(), fields: Fields(names.zip(data.values).collect()) };
            if visitor.take(record, Bookmark { file: position, ..packets.place }).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
    }
    Ok(ControlFlow::Continue(()))
}

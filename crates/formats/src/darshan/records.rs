//! The records of each module with all their counters. A bookmark's `file` is a module, and its offset counts records.

use std::ops::ControlFlow;

use tracedrop_model::Time;

use super::Context;
use super::layouts::is_float;
use super::modules::{Content, Counters, HeatMap, Segment, SegmentForm, SegmentList};
use super::region::{Names, Region};
use crate::nesting::ticks_of;
use crate::plan::Reading;
use crate::{Bookmark, Fields, Header, Record, Result, Value};

pub(crate) async fn read_records(context: &Context, reading: Reading<'_>) -> Result<ControlFlow<()>> {
    let (file, storage) = (&reading.job.files[0], reading.storage);
    let names = Names::read(context, &mut Region::open(context, context.names, file, storage)?);
    let mut lister = Lister { next: reading.from, reading, names };
    for (position, module) in context.modules.iter().enumerate().skip(lister.next.file) {
        lister.next = Bookmark { file: position, ..Bookmark::default() };
        let (mut region, content) = (Region::open(context, module.extent, file, storage)?, module.content());
        while let Some(flow) = lister.list_next(&module.name, &content, &mut region) {
            if flow.is_break() {
                return Ok(flow);
            }
            lister.reading.pace.pause().await;
        }
    }
    Ok(ControlFlow::Continue(()))
}

struct Lister<'a> {
    reading: Reading<'a>,
    names: Names,
    next: Bookmark,
}

fn list(numbers: &[i64]) -> Value {
    Value::List(numbers.iter().copied().map(Value::Signed).collect())
}

impl Lister<'_> {
    fn offer(
        &mut self,
        kind: &str,
        (id, rank): (u64, i64),
        time: Option<Time>,
        fill: impl FnOnce(&mut Fields),
    ) -> ControlFlow<()> {
        let Reading { definitions, job, from, visitor, .. } = &mut self.reading;
        self.next.offset += 1;
        if self.next.file == from.file && self.next.offset <= from.offset {
            return ControlFlow::Continue(());
        }
        let header = Header { kind, lane: definitions.lanes.find(&rank.to_string()), time };
        if !visitor.wants(&header) {
            return ControlFlow::Continue(());
        }
        let mut fields =
            Fields(vec![("id".into(), Value::named(id, self.names.get(id))), ("rank".into(), Value::Signed(rank))]);
        fill(&mut fields);
        visitor.take(Record { header, file: job.files[0].name(), fields }, self.next)
    }

    /// None at the end of the region.
    fn list_next(&mut self, module: &str, content: &Content, region: &mut Region) -> Option<ControlFlow<()>> {
        Some(match content {
            Content::Counters(layout) => {
                let record = Counters::next(region, layout)?;
                self.offer(module, (record.id, record.rank), None, |fields| {
                    for &name in layout.fields.keys() {
                        let value = match record.get(name) {
                            &[bits] if is_float(name) => Value::Float(f64::from_bits(bits as u64)),
                            &[count] => Value::Signed(count),
                            counts => list(counts),
                        };
                        fields.push(name, value);
                    }
                })
            }
            Content::HeatMap => {
                let map = HeatMap::next(region)?;
                self.offer(module, (map.id, map.rank), None, |fields| {
                    fields.push("bin_width_seconds", Value::Float(map.bin_width_s));
                    fields.push("write_bins", list(&map.written));
                    fields.push("read_bins", list(&map.read));
                })
            }
            Content::Segments(form) => self.list_segments(module, SegmentList::next(region)?, *form, region),
            Content::Unreadable | Content::Other => return None,
        })
    }

    fn list_segments(
        &mut self,
        module: &str,
        list: SegmentList,
        form: SegmentForm,
        region: &mut Region,
    ) -> ControlFlow<()> {
        let owner = (list.id, list.rank.into());
        self.offer(module, owner, None, |fields| {
            fields.push("hostname", Value::Text(list.host.clone()));
            fields.push("write_count", Value::Unsigned(list.writes));
            fields.push("read_count", Value::Unsigned(list.reads));
        })?;
        for (kind, count) in [(format!("{module} write"), list.writes), (format!("{module} read"), list.reads)] {
            for segment in (0..count).map_while(|_| Segment::next(region, form)) {
                self.offer(&kind, owner, ticks_of(segment.start_s).map(Time), |fields| {
                    fields.push("offset", segment.offset.map_or(Value::Undefined, Value::Unsigned));
                    fields.push("length", Value::Signed(segment.length));
                    fields.push("start_time", Value::Float(segment.start_s));
                    fields.push("end_time", Value::Float(segment.end_s));
                    segment
                        .thread
                        .into_iter()
                        .for_each(|thread| fields.push("pthread_id", Value::Unsigned(thread as u64)));
                })?;
            }
        }
        ControlFlow::Continue(())
    }
}

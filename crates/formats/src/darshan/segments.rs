//! DXT segments as calls and operations. Regions list rank after rank, so they are read side by side, and only one
//! rank's segments are held.

use tracedrop_model::{
    Category, Event, Interval, IoKind, IoOperation, IoTally, Lane, LaneId, NoticeKind, Place, Region as Function,
    RegionId, Sink, Time,
};

use super::events::{file, finish};
use super::header::Module;
use super::modules::{Segment, SegmentForm, SegmentList, interface};
use super::region::{Names, Region};
use crate::nesting::{Nester, TimedCall, ticks_of};

pub(super) struct Segments<'a> {
    pub module: &'a Module,
    pub tally: IoTally,
    form: SegmentForm,
    region: Region,
    upcoming: Option<SegmentList>,
    /// Of writes and of reads.
    functions: [RegionId; 2],
    is_posix: bool,
}

impl<'a> Segments<'a> {
    pub fn new(module: &'a Module, form: SegmentForm, mut region: Region, sink: &mut impl Sink) -> Segments<'a> {
        let group = interface(&module.name);
        let is_posix = group == "POSIX";
        let functions = ["write", "read"].map(|verb| {
            let category = if is_posix { Category::Posix } else { Category::Io };
            let function = Function { group: group.into(), category, ..Function::named(format!("{group} {verb}")) };
            sink.definitions().regions.intern(function)
        });
        let upcoming = SegmentList::next(&mut region);
        Segments { module, tally: IoTally::default(), form, region, upcoming, functions, is_posix }
    }

    fn read_rank(&mut self, rank: u32, names: &Names, held: &mut Held, sink: &mut impl Sink) {
        while let Some(list) = self.upcoming.take_if(|list| list.rank == rank) {
            sink.count_records(&self.module.name, 1);
            let (file, total) = (file(names.get(list.id), list.id, self.module, sink), list.writes + list.reads);
            for number in 0..total {
                let Some(segment) = Segment::next(&mut self.region, self.form) else { return };
                let (Some(start), Some(end)) = (ticks_of(segment.start_s), ticks_of(segment.end_s)) else {
                    sink.notice(NoticeKind::BadRecord, || Place(format!("module {}, rank {rank}", self.module.name)));
                    continue;
                };
                if end < start {
                    sink.notice(NoticeKind::TimeWentBack, || Place(format!("rank {rank}")));
                }
                let (span, side) = (Interval::new(Time(start), Time(end)), usize::from(number >= list.writes));
                let operation = IoOperation {
                    span,
                    kind: [IoKind::Write, IoKind::Read][side],
                    file,
                    handle: 0,
                    bytes: segment.length.max(0) as u64,
                    offset: segment.offset,
                    is_collective: false,
                    has_failed: segment.length < 0,
                };
                self.tally.count(&operation);
                held.lane.get_or_insert_with(|| lane(&list, sink));
                held.operations.push(operation);
                held.calls.push(TimedCall { span, region: self.functions[side], is_leaf: self.is_posix });
            }
            self.upcoming = SegmentList::next(&mut self.region);
        }
    }
}

fn lane(SegmentList { rank, host, .. }: &SegmentList, sink: &mut impl Sink) -> LaneId {
    let path = (!host.is_empty()).then(|| host.clone()).into_iter().collect();
    sink.definitions().lanes.intern(Lane {
        key: rank.to_string(),
        name: format!("rank {rank}"),
        path,
        ..Lane::default()
    })
}

#[derive(Default)]
struct Held {
    lane: Option<LaneId>,
    operations: Vec<IoOperation>,
    calls: Vec<TimedCall>,
}

pub(super) async fn read_segments(modules: &mut [Segments<'_>], names: &Names, sink: &mut impl Sink) {
    let (mut nester, mut held) = (Nester::default(), Held::default());
    while let Some(rank) = modules.iter().filter_map(|own| Some(own.upcoming.as_ref()?.rank)).min() {
        modules.iter_mut().for_each(|own| own.read_rank(rank, names, &mut held, sink));
        if let Some(lane) = held.lane.take() {
            held.operations.sort_by_key(|operation| operation.span.start);
            for operation in held.operations.drain(..) {
                sink.extend_span(operation.span);
                sink.event(lane, Event::Io(operation));
            }
            nester.add(lane, &mut held.calls, sink);
        }
        sink.advance(modules.iter_mut().map(|own| own.region.take_progress()).sum()).await;
    }
    for own in modules {
        finish(&mut own.region, &own.module.name, sink).await;
    }
}

use tracedrop_model::{Event, Lane, LaneId, Marker, Sink, TaskId, Time};

/// What the numbers of the task graph count. All but the last are apart for each file.
#[derive(Clone, Copy)]
pub enum Numbering {
    Job,
    /// The moment at which all that a tag waits for is done.
    TagReady,
    TagDone,
    Message,
}

/// The process that wrote one file, and the sink for what happens in it.
pub struct Process<'a, S> {
    pub sink: &'a mut S,
    pub main_lane: LaneId,
    /// Its place among the run's files.
    pub part: u32,
}

impl<S: Sink> Process<'_, S> {
    /// `key` need only differ from those of this process's other lanes.
    pub fn add_lane(&mut self, key: String, name: String, worker_type: Option<&str>) -> LaneId {
        let lanes = &mut self.sink.definitions().lanes;
        let main = &lanes[self.main_lane];
        let lane = Lane {
            key: format!("{} {key}", main.key),
            name: if main.path.is_empty() { name } else { format!("{} · {name}", main.name) },
            path: main.path.clone(),
            main_lane: Some(self.main_lane),
            worker_type: worker_type.map(str::to_owned),
        };
        lanes.intern(lane)
    }

    #[inline]
    pub fn task_id(&self, numbering: Numbering, number: u64) -> TaskId {
        let part = if matches!(numbering, Numbering::Message) { 0 } else { self.part };
        TaskId { scope: part << 2 | numbering as u32, number }
    }

    pub fn mark(&mut self, lane: LaneId, time: Time, name: &str) {
        let name = self.sink.definitions().text(name);
        self.sink.event(lane, Event::Marker(Marker { time, name, text: None }));
    }
}

//! The pairs of a `pid` and a `tid`, what happens on them, and their names.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tracedrop_model::{Definitions, Lane, LaneId, Time};
use tracedrop_source::Shelf;

use super::json::unescaped;
use super::runs::Runs;
use super::syntax::Event;

pub struct Thread {
    process: usize,
    id: String,
    name: String,
    /// The end of its last event; none if it has only a name.
    pub end: Option<Time>,
    /// Counts its calls, begins and ends.
    pub serial: u64,
    pub edges: Runs,
    pub calls: Runs,
    pub async_spans: Runs,
}

#[derive(Default)]
struct Process {
    name: String,
    labels: String,
    threads: FxHashMap<String, usize>,
}

#[derive(Default)]
pub struct Threads {
    shelf: Shelf,
    pub all: Vec<Thread>,
    processes: IndexMap<String, Process, FxBuildHasher>,
    /// For ids that each fit into a word, as nearly all do.
    by_words: FxHashMap<(u64, u64), usize>,
}

/// The same in every file of a run, and for the raw records.
pub fn lane_key(part: usize, event: &Event) -> String {
    key(part, &unescaped(event.process.text), &unescaped(event.thread.text))
}

fn key(part: usize, process: &str, thread: &str) -> String {
    format!("{part}:{process:?}:{thread:?}")
}

impl Threads {
    pub fn on(shelf: &Shelf) -> Threads {
        Threads { shelf: shelf.clone(), ..Threads::default() }
    }

    /// The position of the event's thread.
    #[inline(always)]
    pub fn of(&mut self, event: &Event) -> usize {
        let words = event.process.word.zip(event.thread.word);
        match words.and_then(|words| self.by_words.get(&words)) {
            Some(&position) => position,
            None => self.look_up(event.process.text, event.thread.text, words),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, process: &[u8], thread: &[u8], words: Option<(u64, u64)>) -> usize {
        let (process_id, id) = (unescaped(process), unescaped(thread));
        let known = self.processes.get_index_of(&*process_id);
        let process = known.unwrap_or_else(|| self.processes.insert_full(process_id.into(), Process::default()).0);
        let threads = &mut self.processes[process].threads;
        let position = threads.get(&*id).copied().unwrap_or_else(|| {
            let (name, [edges, calls, async_spans]) = (String::new(), [&self.shelf; 3].map(Runs::on));
            self.all.push(Thread {
                process,
                id: id.to_string(),
                name,
                end: None,
                serial: 0,
                edges,
                calls,
                async_spans,
            });
            *threads.entry(id.into()).or_insert(self.all.len() - 1)
        });
        self.by_words.extend(words.map(|words| (words, position)));
        position
    }

    pub fn process_of(&self, thread: usize) -> usize {
        self.all[thread].process
    }

    /// Makes sure that these processes get a lane, even if nothing happens on their threads.
    pub fn keep_processes(&mut self, kept: impl Iterator<Item = usize>) {
        let mut lacks_lane = vec![false; self.processes.len()];
        kept.for_each(|process| lacks_lane[process] = true);
        self.all.iter().filter(|thread| thread.end.is_some()).for_each(|thread| lacks_lane[thread.process] = false);
        for thread in &mut self.all {
            if std::mem::take(&mut lacks_lane[thread.process]) {
                thread.end = Some(Time::MIN);
            }
        }
    }

    pub fn take_metadata(&mut self, event: &Event) {
        let position = self.of(event);
        let thread = &mut self.all[position];
        let (place, key) = match event.name {
            b"thread_name" => (&mut thread.name, "name"),
            b"process_name" => (&mut self.processes[thread.process].name, "name"),
            b"process_labels" => (&mut self.processes[thread.process].labels, "labels"),
            _ => return,
        };
        *place = event.argument(key).map_or(String::new(), |value| value.text().trim().to_owned());
    }

    /// Gives a lane to each thread that has an event, and tells the main lane of each process. `label` tells this
    /// file from the others of its run.
    pub fn define(&self, part: usize, label: Option<&str>, definitions: &mut Definitions) -> Lanes {
        let mut members = vec![Vec::new(); self.processes.len()];
        let active = self.all.iter().enumerate().filter(|(_, thread)| thread.end.is_some());
        active.for_each(|(position, thread)| members[thread.process].push(position));
        let processes = || self.processes.iter().zip(&members).enumerate().filter(|(_, (_, own))| !own.is_empty());
        let names = processes().map(|(_, ((id, own), _))| (id.as_str(), format!("{} {}", own.name, own.labels)));
        let (names, is_alone) = (distinct(names.collect(), "process"), processes().count() == 1);

        let mut lanes = Lanes { of_threads: vec![None; self.all.len()], of_processes: vec![None; members.len()] };
        for ((index, ((process_id, _), members)), name) in processes().zip(names) {
            let process =
                label.map_or(name.clone(), |label| if is_alone { label.into() } else { format!("{label} · {name}") });
            let mut threads: Vec<_> = members.iter().map(|&position| (position, &self.all[position])).collect();
            // On Linux the main thread has the number of its process.
            threads.sort_by_key(|(_, thread)| thread.id != *process_id);
            let own_names =
                distinct(threads.iter().map(|(_, own)| (own.id.as_str(), own.name.clone())).collect(), "thread");
            for (&(position, thread), own) in threads.iter().zip(own_names) {
                let name = match () {
                    _ if threads.len() == 1 && thread.name.is_empty() => process.clone(),
                    _ if own.starts_with(&process) || is_alone && label.is_none() => own,
                    _ => format!("{process} · {own}"),
                };
                let path =
                    label.filter(|_| !is_alone).map(str::to_owned).into_iter().chain([process.clone()]).collect();
                let (key, main_lane) = (key(part, process_id, &thread.id), lanes.of_processes[index]);
                let lane = definitions.lanes.intern(Lane { key, name, path, main_lane, ..Lane::default() });
                (lanes.of_threads[position], lanes.of_processes[index]) = (Some(lane), main_lane.or(Some(lane)));
            }
        }
        lanes
    }
}

pub struct Lanes {
    pub of_threads: Vec<Option<LaneId>>,
    pub of_processes: Vec<Option<LaneId>>,
}

/// From ids and names. One without a name goes by its id, and equal names get their ids added.
fn distinct(named: Vec<(&str, String)>, kind: &str) -> Vec<String> {
    let mut uses = FxHashMap::<&str, usize>::default();
    named.iter().for_each(|(_, name)| *uses.entry(name.trim()).or_default() += 1);
    let name = |(id, name): &(&str, String)| match name.trim() {
        "" if id.is_empty() || id.parse::<i128>().is_ok() => format!("{kind} {id}").trim_end().to_owned(),
        "" => (*id).to_owned(),
        name if uses[name] > 1 => format!("{name} #{id}"),
        name => name.to_owned(),
    };
    named.iter().map(name).collect()
}

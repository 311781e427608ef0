//! Communicators, for formats that pair the ends of messages by their order on one. The model knows only their sizes,
//! so a member is a process that uses one.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tracedrop_model::{Collective, Communicator};

use crate::{Loss, Message, Part};

pub(crate) struct Team {
    pub name: String,
    /// Positions among the part's processes.
    pub members: BTreeSet<usize>,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    /// The trace's own id, and the process if each has one of that id to itself, like `MPI_COMM_SELF`.
    Own(u32, Option<usize>),
    /// For messages of a format that pairs the ends itself: the positions of the two threads in their processes,
    /// which would otherwise take each other's messages.
    Threads([usize; 2]),
}

/// Numbers them densely from 0, in the order of their first use.
#[derive(Default)]
pub(crate) struct Teams {
    teams: IndexMap<Key, Team, FxBuildHasher>,
    /// For the strand being written: when its latest message arrived, by receiver, team and tag.
    arrivals: FxHashMap<(usize, u32, u32), u64>,
}

impl Teams {
    /// More channels than this are a sign that each message has a tag of its own.
    const MOST_ARRIVALS: usize = 1 << 16;

    pub fn start_strand(&mut self) {
        self.arrivals = FxHashMap::default();
    }

    /// Whether the trace says on which communicator a message went.
    pub fn knows(part: &Part, message: &Message) -> bool {
        part.definitions.communicators.contains_key(&message.communicator)
    }

    pub fn of_message(&mut self, part: &Part, strand: usize, message: &Message) -> u32 {
        let strands = if message.is_sent { [strand, message.peer] } else { [message.peer, strand] };
        let [sender, receiver] = strands.map(|strand| part.strands[strand].process);
        let defined = part.definitions.communicators.get(&message.communicator);
        let defined = defined.filter(|own| own.size != 1 || sender == receiver);
        let threads = || strands.map(|strand| strand - part.processes[part.strands[strand].process].strands.start);
        let key = defined.map_or_else(|| Key::Threads(threads()), |_| own_key(message.communicator, defined, sender));
        self.join(key, defined, &[sender, receiver])
    }

    /// Counts it as a loss if the receives will be written in another order than their sends.
    pub fn check_order(&mut self, part: &Part, team: u32, message: &Message) {
        let Some(arrival) = message.peer_ticks.filter(|_| message.is_sent) else { return };
        if self.arrivals.len() == Teams::MOST_ARRIVALS {
            self.arrivals.clear();
        }
        let before = self.arrivals.insert((message.peer, team, message.tag as u32), arrival);
        part.lose(Loss::OvertakingMessages, before.is_some_and(|before| arrival < before).into());
    }

    pub fn of_collective(&mut self, part: &Part, strand: usize, collective: &Collective) -> u32 {
        let (id, process) = (collective.communicator, part.strands[strand].process);
        let defined = part.definitions.communicators.get(&id);
        self.join(own_key(id, defined, process), defined, &[process])
    }

    fn join(&mut self, key: Key, defined: Option<&Communicator>, processes: &[usize]) -> u32 {
        let entry = self.teams.entry(key);
        let number = entry.index() as u32;
        let name = || defined.map_or_else(|| format!("communicator {number}"), |own| own.name.clone());
        entry.or_insert_with(|| Team { name: name(), members: BTreeSet::new() }).members.extend(processes);
        number
    }

    pub fn iter(&self) -> impl Iterator<Item = &Team> {
        self.teams.values()
    }
}

fn own_key(id: u32, defined: Option<&Communicator>, process: usize) -> Key {
    Key::Own(id, defined.filter(|own| own.size == 1).map(|_| process))
}

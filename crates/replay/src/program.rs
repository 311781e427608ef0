use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// What each thread does, in order, with no times.
#[derive(Default)]
pub struct Program {
    pub threads: Vec<Thread>,
    /// How many processes each communicator has. One that is not listed has those that use it.
    pub communicator_sizes: FxHashMap<u32, u32>,
    routes: IndexSet<Route, FxBuildHasher>,
    /// For each channel, whether both its ends are in one process.
    pub(crate) is_local: Vec<bool>,
}

pub struct Thread {
    pub process: u32,
    pub operations: Vec<Operation>,
}

/// On one route, the k-th send goes with the k-th post and the k-th completion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Route {
    /// Each a process, and its thread if the message is meant for no other.
    pub from: (u32, Option<u32>),
    pub to: (u32, Option<u32>),
    pub communicator: u32,
    pub tag: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChannelId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Burst {
        seconds: f64,
    },
    Send {
        channel: ChannelId,
        bytes: u64,
        is_rendezvous: bool,
        is_blocking: bool,
    },
    Receive {
        channel: ChannelId,
        bytes: u64,
        part: Receiving,
    },
    /// Until the oldest non-blocking send that was not waited for has started.
    SendWait {
        channel: ChannelId,
    },
    Collective(CollectivePart),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiving {
    Whole,
    Post,
    Wait,
}

/// The k-th part of one process on a communicator joins the k-th of all others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CollectivePart {
    pub communicator: u32,
    /// For the caller to tell operations apart.
    pub code: u16,
    pub blocking: Blocking,
    pub is_root: bool,
    /// Whether it takes one round of messages, and not one for each doubling of the members.
    pub is_one_round: bool,
    pub sent_bytes: u64,
    pub received_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocking {
    All,
    OnlyRoot,
    /// The others wait for the root alone.
    OnlyOthers,
    /// The start of a non-blocking operation.
    Start,
    /// No part of its own, but the wait for the thread's oldest start.
    Wait,
}

impl Program {
    pub fn channel(&mut self, route: Route) -> ChannelId {
        let (index, is_new) = self.routes.insert_full(route);
        self.is_local.extend(is_new.then_some(route.from.0 == route.to.0));
        ChannelId(index as u32)
    }

    /// For a program whose messages are paired already, and which has no routes.
    pub fn private_channel(&mut self, is_local: bool) -> ChannelId {
        self.is_local.push(is_local);
        ChannelId(self.is_local.len() as u32 - 1)
    }

    pub fn routes(&self) -> impl ExactSizeIterator<Item = &Route> {
        self.routes.iter()
    }

    pub fn route(&self, channel: ChannelId) -> Route {
        self.routes[channel.0 as usize]
    }
}

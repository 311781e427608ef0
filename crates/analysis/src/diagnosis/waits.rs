//! Wait states, as Scalasca defines them: the part of an MPI call that passes before its partner has arrived.

use serde::{Deserialize, Serialize};
use tracedrop_model::{CollectiveKind, Id, Interval, Pace, Time};
use tracedrop_store::Store;

use super::Interactions;
use super::links::{Link, Meeting, Part};
use super::stops::{StopId, Wait};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WaitKind {
    LateSender,
    LateReceiver,
    Barrier,
    NByN,
    LateBroadcast,
    EarlyReduce,
    EarlyScan,
    Finalize,
}

impl WaitKind {
    pub const ALL: [WaitKind; 8] = {
        use WaitKind::*;
        [LateSender, LateReceiver, Barrier, NByN, LateBroadcast, EarlyReduce, EarlyScan, Finalize]
    };

    /// Its name in JSON, its name for people, and what happens.
    pub fn words(self) -> [&'static str; 3] {
        match self {
            WaitKind::LateSender => ["late_sender", "Late sender", "a receive starts before its message is sent"],
            WaitKind::LateReceiver => {
                ["late_receiver", "Late receiver", "a send is held up until its receive is posted"]
            }
            WaitKind::Barrier => ["barrier", "Wait at barrier", "nobody leaves a barrier before the last has arrived"],
            WaitKind::NByN => ["n_by_n", "Wait at N×N", "everyone needs the data of the last to arrive"],
            WaitKind::LateBroadcast => ["late_broadcast", "Late broadcast", "the receivers arrive before the root"],
            WaitKind::EarlyReduce => ["early_reduce", "Early reduce", "the root arrives before any sender"],
            WaitKind::EarlyScan => ["early_scan", "Early scan", "a rank arrives before the ranks below it"],
            WaitKind::Finalize => ["finalize", "Wait at finalize", "some ranks finish before others"],
        }
    }

    pub fn is_of_messages(self) -> bool {
        self <= WaitKind::LateReceiver
    }
}

/// What the name of an MPI call says about how it waits.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Test,
    /// It returns whether or not the receive is posted.
    DetachedSend,
    SynchronousSend,
    Finalize,
    Other,
}

pub(super) struct Roles(Vec<Role>);

impl Roles {
    pub fn new(store: &Store) -> Roles {
        let role = |name: &str| match name
            .to_lowercase()
            .trim_start_matches('p')
            .trim_start_matches("mpi_")
            .trim_end_matches('_')
        {
            name if name.starts_with("test") => Role::Test,
            "ssend" | "issend" => Role::SynchronousSend,
            "isend" | "ibsend" | "irsend" | "bsend" | "rsend" | "start" | "startall" | "immediate send" => {
                Role::DetachedSend
            }
            "finalize" => Role::Finalize,
            _ => Role::Other,
        };
        Roles(store.definitions.regions.iter().map(|(_, region)| role(&region.name)).collect())
    }

    pub fn of(&self, all: &Interactions, stop: StopId) -> Role {
        all.paths.region(all.stop(stop).path).map_or(Role::Other, |region| self.0[region.index()])
    }

    /// The stop in which the sender is, or would be, held up until the receive is posted.
    pub fn held_send(&self, all: &Interactions, link: &Link) -> Option<StopId> {
        let stop = StopId { index: link.send_completion.unwrap_or(link.send.index), ..link.send };
        let can_wait = !matches!(self.of(all, stop), Role::Test | Role::DetachedSend);
        (can_wait && all.stop(link.post()).span.start <= all.stop(stop).span.end).then_some(stop)
    }
}

impl Interactions {
    /// Unless the stop has a longer wait of this kind, or one of another.
    fn charge(&mut self, id: StopId, kind: WaitKind, span: Interval, cause: StopId) -> Option<&mut Wait> {
        let wait = &mut self.stops[id.lane.index()][id.index as usize].wait;
        let is_longer = wait.map_or(span.ticks() > 0, |own| own.kind == kind && own.span.ticks() < span.ticks());
        is_longer.then(|| wait.insert(Wait { span, kind, cause, is_out_of_order: false }))
    }

    fn charge_part(&mut self, part: &Part, kind: WaitKind, cause: &Part) {
        if part.is_blocking {
            self.charge(
                part.stop,
                kind,
                Interval::new(part.span.start, cause.span.start.min(part.span.end)),
                cause.stop,
            );
        }
    }

    /// The part of a stop that passes before `cause` starts.
    fn until(&self, id: StopId, cause: StopId) -> Interval {
        let span = self.stop(id).span;
        Interval::new(span.start, self.stop(cause).span.start.min(span.end))
    }

    /// Each lane's last stop, if that is `MPI_Finalize`.
    pub(super) fn finalizers(&self, store: &Store) -> Vec<StopId> {
        let roles = Roles::new(store);
        let last = store.lanes().filter_map(|(lane, _)| {
            Some(StopId { lane, index: self.stops[lane.index()].len().checked_sub(1)? as u32 })
        });
        last.filter(|&stop| roles.of(self, stop) == Role::Finalize).collect()
    }
}

pub(super) async fn assign(all: &mut Interactions, store: &Store, pace: &Pace) {
    let (roles, is_unmatched) = (Roles::new(store), all.gap_in_messages().is_some());
    let received = std::mem::take(&mut all.received);
    for links in &received {
        let mut first_sent = Time::MAX;
        for links in links.chunk_by(|a, b| a.receive == b.receive).rev() {
            let (receive, later_sent) = (links[0].receive, first_sent);
            for link in links {
                let sent = all.stop(link.send).span.start;
                first_sent = first_sent.min(sent);
                all.backward_messages += u64::from(all.stop(receive).span.end < sent);
                if !is_unmatched && roles.of(all, receive) != Role::Test {
                    let wait = all.charge(receive, WaitKind::LateSender, all.until(receive, link.send), link.send);
                    wait.into_iter().for_each(|wait| wait.is_out_of_order = later_sent < sent);
                }
            }
        }
        pace.pause().await;
    }
    for links in received.iter().filter(|_| !is_unmatched) {
        for link in links {
            if let Some(held) =
                roles.held_send(all, link).filter(|&held| all.stop(link.post()).span.start < all.stop(held).span.end)
            {
                all.charge(held, WaitKind::LateReceiver, all.until(held, link.post()), link.post());
            }
        }
        pace.pause().await;
    }
    all.received = received;

    let meetings = std::mem::take(&mut all.meetings);
    for some in meetings.chunks(256) {
        some.iter().filter(|meeting| meeting.has_pattern).for_each(|meeting| assign_to_meeting(all, meeting, store));
        pace.pause().await;
    }
    all.meetings = meetings;
    let finalizers = all.finalizers(store);
    if let Some(&last) = finalizers.iter().max_by_key(|&&stop| all.stop(stop).span.start) {
        finalizers.iter().for_each(|&stop| _ = all.charge(stop, WaitKind::Finalize, all.until(stop, last), last));
    }
}

fn assign_to_meeting(all: &mut Interactions, meeting: &Meeting, store: &Store) {
    let (needed, needing) = meeting.sides(store);
    let by_start = |part: &&Part| part.span.start;
    let (kind, cause) = match meeting.kind {
        CollectiveKind::Barrier => (WaitKind::Barrier, needed.into_iter().max_by_key(by_start)),
        CollectiveKind::AllToAll => (WaitKind::NByN, needed.into_iter().max_by_key(by_start)),
        CollectiveKind::OneToAll => (WaitKind::LateBroadcast, needed.first().copied()),
        CollectiveKind::AllToOne => (WaitKind::EarlyReduce, needed.into_iter().min_by_key(by_start)),
        CollectiveKind::Scan => {
            let mut latest = &meeting.parts[0];
            for (part, moves_bytes) in meeting.parts.iter().zip(meeting.moves_bytes()) {
                latest = std::cmp::max_by_key(latest, part, by_start);
                moves_bytes.then(|| all.charge_part(part, WaitKind::EarlyScan, latest));
            }
            return;
        }
        CollectiveKind::Other => return,
    };
    cause.into_iter().for_each(|cause| needing.iter().for_each(|part| all.charge_part(part, kind, cause)));
}

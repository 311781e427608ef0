//! Messages, collectives and one-sided transfers.

use rustc_hash::FxHashMap;
use tracedrop_model::{
    Channel, Collective, Event, Interval, LaneId, MessageEnd, NoticeKind, SendCompletion, Sink, Time, Transfer,
    TransferKind,
};

use super::Reader;
use crate::otf2::codes::{COLLECTIVES, collective_kind};
use crate::otf2::layouts::*;
use crate::otf2::ranks::Peers;

/// What has begun and not ended.
#[derive(Default)]
pub struct Pending<'a> {
    /// When each non-blocking operation was posted, by request.
    requests: FxHashMap<u64, Time>,
    /// Probed messages by their handle, and those being received by request.
    probed: FxHashMap<u64, (Channel, Time)>,
    receiving: FxHashMap<u64, (Channel, Time)>,
    collective: Option<Time>,
    rma_collective: Option<Time>,
    /// By window and matching id.
    transfers: FxHashMap<(u64, u64), Vec<Transfer>>,
    peers: FxHashMap<u32, Peers<'a>>,
}

impl<S: Sink> Reader<'_, S> {
    pub(super) fn communication(&mut self, id: u8, numbers: [u64; 6]) {
        let (now, pending) = (self.time, &mut self.communication);
        match (id, numbers) {
            (MPI_SEND | MPI_ISEND, [receiver, communicator, tag, bytes, request, _]) => {
                if id == MPI_ISEND {
                    pending.requests.insert(request, now);
                }
                let incoming = self.channel_from(receiver, communicator, tag);
                let channel = Channel { sender: incoming.receiver, receiver: incoming.sender, ..incoming };
                self.emit(Event::Send(MessageEnd { time: now, posted: now, channel, bytes: known(bytes) }));
            }
            (MPI_ISEND_COMPLETE, [request, ..]) => {
                if let Some(posted) = pending.requests.remove(&request) {
                    self.emit(Event::SendCompletion(SendCompletion { span: Interval::new(posted, now) }));
                }
            }
            (MPI_IRECV_REQUEST | NON_BLOCKING_COLLECTIVE_REQUEST, [request, ..]) => {
                pending.requests.insert(request, now);
            }
            (MPI_REQUEST_CANCELLED, [request, ..]) => _ = pending.requests.remove(&request),
            (MPI_RECV | MPI_IRECV, [sender, communicator, tag, bytes, request, _]) => {
                let posted = if id == MPI_IRECV { pending.requests.remove(&request) } else { None };
                let channel = self.channel_from(sender, communicator, tag);
                self.receive(Some((channel, posted.unwrap_or(now))), bytes);
            }
            (MPI_PROBE, [sender, communicator, tag, message, ..]) => {
                let channel = self.channel_from(sender, communicator, tag);
                self.communication.probed.insert(message, (channel, now));
            }
            (MPI_IMRECV_REQUEST, [message, request, ..]) => {
                pending.receiving.extend(pending.probed.remove(&message).map(|probed| (request, probed)));
            }
            (MPI_MRECV | MPI_IMRECV, [key, bytes, ..]) => {
                let probed = if id == MPI_MRECV { &mut pending.probed } else { &mut pending.receiving }.remove(&key);
                self.receive(probed, bytes);
            }
            (MPI_COLLECTIVE_BEGIN, _) => pending.collective = Some(now),
            (RMA_COLLECTIVE_BEGIN, _) => pending.rma_collective = Some(now),
            (
                MPI_COLLECTIVE_END | NON_BLOCKING_COLLECTIVE_COMPLETE,
                [op, communicator, root, sent, received, request],
            ) => {
                let start = if id == MPI_COLLECTIVE_END {
                    pending.collective.take()
                } else {
                    pending.requests.remove(&request)
                };
                self.collective(start, [op, communicator, root, sent, received]);
            }
            (RMA_COLLECTIVE_END, [op, _, window, root, sent, received]) => {
                let start = pending.rma_collective.take();
                self.collective(start, [op, self.communicator_of(window), root, sent, received]);
            }
            (RMA_PUT, [window, remote, bytes, matching, ..]) => {
                self.transfer(TransferKind::Put, [window, remote, bytes, matching])
            }
            (RMA_GET, [window, remote, bytes, matching, ..]) => {
                self.transfer(TransferKind::Get, [window, remote, bytes, matching])
            }
            (RMA_ATOMIC, [window, remote, _, sent, _, matching]) => {
                self.transfer(TransferKind::Atomic, [window, remote, sent, matching])
            }
            (
                RMA_OP_COMPLETE_BLOCKING | RMA_OP_COMPLETE_NON_BLOCKING | RMA_OP_COMPLETE_REMOTE,
                [window, matching, ..],
            ) => {
                for begun in pending.transfers.remove(&(window, matching)).into_iter().flatten() {
                    self.emit(Event::Transfer(Transfer { span: Interval::new(begun.span.start, now), ..begun }));
                }
            }
            _ => {}
        }
    }

    pub(super) fn finish_transfers(&mut self) {
        let unended = std::mem::take(&mut self.communication.transfers);
        unended.into_values().flatten().for_each(|transfer| self.emit(Event::Transfer(transfer)));
    }

    #[inline]
    fn peer(&mut self, communicator: u64, rank: u64) -> Option<LaneId> {
        let (communicator, known) = (communicator as u32, &mut self.communication.peers);
        if let Some(peers) = known.get(&communicator) {
            return peers.lane(rank as u32);
        }
        let peers = self.context.ranks.peers(communicator, self.process, self.sink.definitions());
        known.entry(communicator).or_insert(peers).lane(rank as u32)
    }

    /// The channel on which this process receives from `rank`. Any of a process's threads may use it.
    #[inline]
    fn channel_from(&mut self, rank: u64, communicator: u64, tag: u64) -> Channel {
        let sender = self.peer(communicator, rank).map(|peer| self.sink.definitions().process_of(peer));
        Channel { sender, receiver: Some(self.process), communicator: communicator as u32, tag }
    }

    fn receive(&mut self, posted_on: Option<(Channel, Time)>, bytes: u64) {
        match posted_on {
            Some((channel, posted)) => {
                self.emit(Event::Receive(MessageEnd { time: self.time, posted, channel, bytes: known(bytes) }))
            }
            None => self.notice(NoticeKind::UnmatchedReceive),
        }
    }

    fn collective(&mut self, start: Option<Time>, [op, communicator, root, sent, received]: [u64; 5]) {
        let collective = Collective {
            span: self.since(start),
            name: self.sink.definitions().text(COLLECTIVES.get(op as usize).unwrap_or(&"Other")),
            kind: collective_kind(op),
            communicator: communicator as u32,
            root: self.peer(communicator, root),
            sent_bytes: known(sent),
            received_bytes: known(received),
        };
        self.emit(Event::Collective(collective));
    }

    fn transfer(&mut self, kind: TransferKind, [window, remote, bytes, matching]: [u64; 4]) {
        let target = self.peer(self.communicator_of(window), remote);
        let transfer = Transfer { span: Interval::at(self.time), kind, target, bytes: known(bytes) };
        self.communication.transfers.entry((window, matching)).or_default().push(transfer);
    }

    fn communicator_of(&self, window: u64) -> u64 {
        self.context.ranks.windows.get(&(window as u32)).copied().unwrap_or(u32::MAX).into()
    }
}

/// An undefined size counts as 0.
pub(super) fn known(bytes: u64) -> u64 {
    if bytes == u64::MAX { 0 } else { bytes }
}

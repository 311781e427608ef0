//! The point-to-point messages of one replay.

use crate::simulation::OPERATIONS_PER_STEP;
use crate::{ChannelId, Operation, Program, Receiving};

#[derive(Clone, Copy)]
pub(crate) struct MessageId(u32);

#[derive(Clone, Copy, Default)]
pub(crate) struct Message {
    pub sent_s: Option<f64>,
    pub posted_s: Option<f64>,
    pub transfer_s: f64,
    pub is_rendezvous: bool,
    /// The thread that cannot go on until the other end comes.
    pub waiter: Option<u32>,
}

impl Message {
    pub fn start_s(&self) -> Option<f64> {
        if self.is_rendezvous { Some(self.sent_s?.max(self.posted_s?)) } else { self.sent_s }
    }

    pub fn arrival_s(&self) -> Option<f64> {
        Some(self.start_s()? + self.transfer_s)
    }
}

/// The next message to be sent, awaited, posted and completed. Each channel has its own run of messages.
#[derive(Clone, Copy, Default)]
struct Channel {
    sent: u32,
    awaited: u32,
    posted: u32,
    completed: u32,
}

pub(crate) struct Messages {
    channels: Vec<Channel>,
    all: Vec<Message>,
}

impl Messages {
    pub async fn new(program: &Program, pause: &impl AsyncFn()) -> Messages {
        let mut uses = vec![[0u32; 2]; program.is_local.len()];
        for some in program.threads.iter().flat_map(|thread| thread.operations.chunks(OPERATIONS_PER_STEP)) {
            for operation in some {
                match *operation {
                    Operation::Send { channel, .. } => uses[channel.0 as usize][0] += 1,
                    Operation::Receive { channel, .. } => uses[channel.0 as usize][1] += 1,
                    _ => {}
                }
            }
            pause().await;
        }
        let mut len = 0;
        let channels = uses.into_iter().map(|[sends, receives]| {
            let first = len;
            len += sends.max(receives);
            Channel { sent: first, awaited: first, posted: first, completed: first }
        });
        let channels = channels.collect();
        // Touching new memory is slow.
        let mut all = Vec::with_capacity(len as usize);
        while all.len() < len as usize {
            pause().await;
            all.resize((all.len() + OPERATIONS_PER_STEP).min(len as usize), Message::default());
        }
        Messages { channels, all }
    }

    pub fn next_awaited(&mut self, channel: ChannelId) -> Option<MessageId> {
        let Channel { sent, awaited, .. } = &mut self.channels[channel.0 as usize];
        (awaited < sent).then(|| take(awaited))
    }

    pub fn next_sent(&mut self, channel: ChannelId) -> MessageId {
        take(&mut self.channels[channel.0 as usize].sent)
    }

    /// The messages that a receive posts and completes. A wait posts too, if no post is outstanding.
    pub fn next_received(&mut self, channel: ChannelId, part: Receiving) -> (Option<MessageId>, Option<MessageId>) {
        let Channel { posted, completed, .. } = &mut self.channels[channel.0 as usize];
        let posts = part != Receiving::Wait || posted == completed;
        (posts.then(|| take(posted)), (part != Receiving::Post).then(|| take(completed)))
    }

    pub fn get(&mut self, id: MessageId) -> &mut Message {
        &mut self.all[id.0 as usize]
    }
}

fn take(next: &mut u32) -> MessageId {
    *next += 1;
    MessageId(*next - 1)
}

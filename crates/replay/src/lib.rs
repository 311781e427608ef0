//! Gives times to a [`Program`] of bursts and messages on a [`Machine`] without contention, by the rules of Dimemas.

mod collectives;
mod machine;
mod messages;
mod program;
mod simulation;

pub use machine::{Machine, Setting, Sweep};
pub use program::{Blocking, ChannelId, CollectivePart, Operation, Program, Receiving, Route, Thread};
pub use simulation::{Schedule, replay, replay_in_steps};

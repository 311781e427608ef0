//! What a new trace lacks of the one it was made from.

use std::collections::BTreeMap;

use tracedrop_store::SeriesKind;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loss {
    DroppedCalls,
    CutMessages,
    CutCollectives,
    Layer(String),
    /// Events for which the format has no place, by their name in the plural.
    Unheld(&'static str),
    RecordedTotals,
    ChangedNames,
    RoundedTimes,
    RoundedSamples,
    NarrowedMessages,
    OvertakingMessages,
}

impl Loss {
    pub(crate) const UNMATCHED_ENDS: Loss = Loss::Unheld("Sends and receives without their other end");
    pub(crate) const SAMPLES_OF_NO_NUMBER: Loss = Loss::Unheld("Counter samples that are no finite number");
    pub(crate) const IO_OFFSETS: Loss = Loss::Unheld("Offsets of reads and writes");

    pub(crate) fn of_series(kind: SeriesKind) -> Loss {
        Loss::Unheld(match kind {
            SeriesKind::Sends | SeriesKind::Receives => "Message ends",
            SeriesKind::SendCompletions => "Completions of non-blocking sends",
            SeriesKind::Collectives => "Details of collective operations",
            SeriesKind::Transfers => "One-sided transfers",
            SeriesKind::Io => "Details of I/O operations",
            SeriesKind::Markers => "Markers",
            SeriesKind::Attributes => "Attributes",
            SeriesKind::Tasks => "Identities of tasks",
            SeriesKind::Dependencies => "Dependencies of tasks",
            SeriesKind::Samples(_) => "Counter samples",
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Losses(BTreeMap<Loss, u64>);

impl Losses {
    pub(crate) fn add(&mut self, loss: Loss, count: u64) {
        *self.0.entry(loss).or_default() += count;
    }

    pub fn count(&self, loss: &Loss) -> u64 {
        self.0.get(loss).copied().unwrap_or(0)
    }

    /// One for each kind of loss.
    pub fn sentences(&self) -> Vec<String> {
        let sentence = |(loss, count): (&Loss, &u64)| match loss {
            Loss::DroppedCalls => format!("Calls that the filter dropped, whose time goes to their callers: {count}."),
            Loss::CutMessages => format!("Messages that were dropped, as one end is outside the part: {count}."),
            Loss::CutCollectives => {
                format!("Parts in collective operations that were dropped, as these began before the part: {count}.")
            }
            Loss::Layer(name) => format!("The layer {name:?} was left out. Choose it to write it."),
            Loss::Unheld(events) => format!("{events} that were left out: {count}."),
            Loss::RecordedTotals => "Totals that the tracer recorded beside the events were left out.".into(),
            Loss::ChangedNames => {
                format!("Names in which characters that the format cannot hold were replaced: {count}.")
            }
            Loss::RoundedTimes => "Times were rounded to nanoseconds.".into(),
            Loss::RoundedSamples => format!("Counter samples that were rounded to whole numbers: {count}."),
            Loss::OvertakingMessages => {
                format!(
                    "Messages that overtake one with the same tag, so that readers will swap their arrivals: {count}."
                )
            }
            Loss::NarrowedMessages => format!("Message ends whose size or tag was cut to 32 bits: {count}."),
        };
        self.0.iter().map(sentence).collect()
    }
}

use serde::{Deserialize, Serialize};
use tracedrop_analysis::messages::Messages;
use tracedrop_analysis::names::{Pattern, Regions};
use tracedrop_model::{Category, LaneId};

/// What the user has picked, to stand out in every view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Highlight {
    #[default]
    Nothing,
    Regions(Regions),
    Lanes(Vec<LaneId>),
    /// The messages between some processes.
    Pair {
        senders: Vec<LaneId>,
        receivers: Vec<LaneId>,
    },
}

impl Highlight {
    /// A cell of the matrix.
    pub fn pair(messages: &Messages, sender: usize, receiver: usize) -> Highlight {
        let (senders, receivers) = (&messages.senders[sender].processes, &messages.receivers[receiver].processes);
        Highlight::Pair { senders: senders.clone(), receivers: receivers.clone() }
    }

    pub fn regions(&self) -> Option<&Regions> {
        if let Highlight::Regions(regions) = self { Some(regions) } else { None }
    }

    /// A test of whether a row or a bar, given what it stands for, its name and its category, is meant.
    pub fn region_test(&self) -> impl Fn(&Regions, &str, Category) -> bool {
        let pattern =
            if let Some(Regions::Matching(typed)) = self.regions() { Some(Pattern::new(typed)) } else { None };
        move |regions, name, category| {
            self.regions().is_some_and(|picked| picked == regions || *picked == Regions::Category(category))
                || pattern.as_ref().is_some_and(|pattern| pattern.finds(name))
        }
    }

    pub fn has_lane(&self, lane: LaneId) -> bool {
        match self {
            Highlight::Lanes(lanes) => lanes.contains(&lane),
            Highlight::Pair { senders, receivers } => senders.contains(&lane) || receivers.contains(&lane),
            _ => false,
        }
    }

    pub fn is_of_lanes(&self) -> bool {
        matches!(self, Highlight::Lanes(_) | Highlight::Pair { .. })
    }
}

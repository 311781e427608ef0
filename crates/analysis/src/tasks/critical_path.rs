//! The heaviest chain of dependencies: how long the run would take with unlimited workers.

use serde::{Deserialize, Serialize};

use super::graph::{Node, TaskGraph};
use super::{Chosen, MOST_LISTED};
use crate::find::FoundCall;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CriticalPath {
    pub length_s: f64,
    /// With the time that the chain's messages were in flight. None in a trace without messages.
    pub with_transfers_s: Option<f64>,
    pub tasks: u64,
    pub first_tasks: Vec<FoundCall>,
}

pub(super) struct Chain {
    /// Places among the graph's runs, from first to last.
    pub runs: Vec<usize>,
    pub ticks: u64,
    pub transfer_ticks: u64,
}

impl TaskGraph {
    /// Tasks that do not `count` take no time, like the nodes that never ran. None without dependencies.
    pub(super) fn heaviest_chain(&self, counts: impl Fn(Node) -> bool) -> Option<Chain> {
        let counted_run = |node| self.run_index(node).filter(|_| counts(node));
        // For each node that has been reached, the weight of the heaviest chain to it and the node before it there.
        let mut best: Vec<Option<(u64, Option<Node>)>> = vec![None; self.order.len()];
        let heaviest = |best: &[Option<(u64, _)>], among: &[Node]| {
            among.iter().filter_map(|&node| Some((best[node as usize]?.0, node))).max()
        };
        for &node in self.order.iter().filter(|_| self.has_dependencies()) {
            let (ticks, before) = heaviest(&best, self.predecessors.of(node)).unzip();
            let own = counted_run(node).map_or(0, |run| self.runs[run].span.ticks());
            best[node as usize] = Some((ticks.unwrap_or(0).saturating_add(own), before));
        }
        let (ticks, last) = heaviest(&best, &self.order)?;

        let (mut chain, mut in_flight) = (Chain { runs: Vec::new(), ticks, transfer_ticks: 0 }, 0u64);
        for node in std::iter::successors(Some(last), |&node| best[node as usize]?.1) {
            if let Some(run) = counted_run(node) {
                chain.transfer_ticks = chain.transfer_ticks.saturating_add(std::mem::take(&mut in_flight));
                chain.runs.push(run);
            } else if let Some(&[Some(sent), Some(received)]) =
                self.messages.get(&node).filter(|_| !chain.runs.is_empty())
            {
                in_flight = in_flight.saturating_add(received.max(sent).since(sent));
            }
        }
        chain.runs.reverse();
        Some(chain)
    }
}

pub(super) fn critical_path(chosen: &Chosen) -> Option<CriticalPath> {
    let Chosen { selection, graph, .. } = chosen;
    let Chain { runs, ticks, transfer_ticks } = graph.heaviest_chain(|node| chosen.has_task[node as usize])?;
    let with_transfers = (!graph.messages.is_empty()).then_some(u128::from(ticks) + u128::from(transfer_ticks));
    Some(CriticalPath {
        length_s: selection.clock.seconds(ticks),
        with_transfers_s: with_transfers.map(|ticks| selection.clock.seconds(ticks)),
        tasks: runs.len() as u64,
        first_tasks: runs.iter().take(MOST_LISTED).map(|&run| graph.runs[run].call(selection)).collect(),
    })
}

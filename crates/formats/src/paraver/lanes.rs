//! Names and places for threads.

use serde::{Deserialize, Serialize};
use tracedrop_model::{Definitions, Lane, LaneId};
use tracedrop_source::{Entry, Storage};

use super::syntax::Thread;
use crate::Result;
use crate::text::all_lines;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Naming {
    pub has_several_applications: bool,
    pub has_one_task: bool,
}

pub fn key([application, task, thread]: Thread) -> String {
    format!("{application}.{task}.{thread}")
}

impl Naming {
    /// Defines the lane if it is new.
    pub fn lane(self, thread: Thread, node: Option<&String>, definitions: &mut Definitions) -> LaneId {
        let [application, task, own] = thread;
        let main_lane = (own != 1).then(|| self.lane([application, task, 1], node, definitions));
        let prefix = if self.has_several_applications { format!("app {application} ") } else { String::new() };
        let process = format!("{prefix}rank {}", i64::from(task) - 1);
        let name = match own {
            _ if self.has_one_task && (application, task) == (1, 1) => format!("thread {own}"),
            1 => process.clone(),
            _ => format!("{process} · thread {own}"),
        };
        let path = node.cloned().into_iter().chain([process]).collect();
        definitions.lanes.intern(Lane { key: key(thread), name, path, main_lane, ..Lane::default() })
    }
}

/// The labels of a `.row`, in the header's order.
#[derive(Default)]
pub struct Labels {
    pub nodes: Vec<String>,
    pub threads: Vec<String>,
}

impl Labels {
    pub fn read(file: &Entry, storage: &dyn Storage) -> Result<Labels> {
        let (mut labels, mut level) = (Labels::default(), String::new());
        all_lines(file, storage, |line| {
            match (line.split_whitespace().collect::<Vec<_>>().as_slice(), level.as_str()) {
                (["LEVEL", name, "SIZE", _], _) => level = (*name).to_owned(),
                ([_, ..], "NODE") => labels.nodes.push(line.to_owned()),
                ([_, ..], "THREAD") => labels.threads.push(line.to_owned()),
                _ => {}
            }
        })?;
        Ok(labels)
    }
}

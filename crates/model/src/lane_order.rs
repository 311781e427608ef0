use std::cmp::Ordering;

use crate::{Definitions, LaneId};

/// Numbers within names compare by value.
pub fn compare_names(a: &str, b: &str) -> Ordering {
    alphanumeric_sort::compare_str(a, b)
}

/// All lanes as people count them: `rank 2` before `rank 10`, each process followed by its threads.
pub fn natural_order(definitions: &Definitions) -> Vec<LaneId> {
    let name = |lane: LaneId| &definitions.lanes[lane].name;
    let mut lanes: Vec<LaneId> = definitions.lanes.iter().map(|(id, _)| id).collect();
    lanes.sort_by(|&a, &b| {
        let (process_a, process_b) = (definitions.process_of(a), definitions.process_of(b));
        compare_names(name(process_a), name(process_b))
            .then(process_a.cmp(&process_b))
            .then((a != process_a).cmp(&(b != process_b)))
            .then_with(|| compare_names(name(a), name(b)))
    });
    lanes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Lane;

    #[test]
    fn numbers_sort_by_value_and_threads_follow_their_process() {
        let mut definitions = Definitions::default();
        let mut add = |name: &str, main_lane| {
            definitions.lanes.intern(Lane { key: name.into(), name: name.into(), main_lane, ..Lane::default() })
        };
        let ten = add("rank 10", None);
        let two = add("rank 2", None);
        let helper = add("a thread", Some(two));
        assert_eq!(natural_order(&definitions), [two, helper, ten]);
    }
}

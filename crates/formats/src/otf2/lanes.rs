//! Gives each OTF2 location a lane, with a name that tells it from the others: most are called `Master thread`.

use rustc_hash::FxHashMap;
use tracedrop_model::{Definitions, Lane, LaneId};

use super::codes::MPI;
use super::definitions::Records;
use super::layouts::{
    LOCATION, LOCATION_GROUP, METRIC_CLASS, METRIC_CLASS_RECORDER, METRIC_INSTANCE, METRIC_MEMBER, SYSTEM_TREE_NODE,
};
use super::ranks::{World, worlds};
use crate::Fields;
use crate::lane_names::{ancestry, tell_apart};
use crate::writing::OWN_CREATOR;

const CPU_THREAD: u32 = 1;

pub struct Location {
    pub id: u64,
    pub group: u32,
    pub lane: LaneId,
}

/// Returns the locations by rising id.
pub fn define(records: &Records, definitions: &mut Definitions) -> Vec<Location> {
    let groups = records.by_id(LOCATION_GROUP, |fields| fields);
    let group_name = |group| groups.get(&group).map_or("", |fields| records.text(fields, "name"));
    // An accelerator is part of the process that created it.
    let process_of = |location: &Fields| {
        let group = location.id("location_group");
        groups.get(&group).map(|fields| fields.id("creator")).filter(|id| groups.contains_key(id)).unwrap_or(group)
    };
    let mut defined: Vec<(u64, &Fields)> =
        records.of(LOCATION).iter().filter_map(|fields| Some((fields.number("id")?, fields))).collect();
    defined.sort_by_key(|&(id, _)| id);
    defined.dedup_by_key(|&mut (id, _)| id);

    let (mut rank_of_location, mut rank_of_group) = (FxHashMap::default(), FxHashMap::default());
    if let Some(World { members, lists_groups }) = worlds(records).remove(&MPI) {
        let ranks = if lists_groups { &mut rank_of_group } else { &mut rank_of_location };
        ranks.extend(members.into_iter().zip(0usize..));
    }
    // A process's main lane is the one that MPI knows it by, or else its first thread.
    let mut by_precedence = defined.clone();
    by_precedence.sort_by_key(|(id, fields)| (!rank_of_location.contains_key(id), fields.id("type") != CPU_THREAD));
    let mut main_locations = FxHashMap::default();
    for (id, fields) in by_precedence {
        main_locations.entry(process_of(fields)).or_insert(id);
    }

    let (nodes, metric_names) = (records.by_id(SYSTEM_TREE_NODE, |fields| fields), metric_names(records));
    // A cut numbers its ranks anew, and keeps the old names.
    let keeps_names = definitions.about.iter().any(|(label, text)| label == "Creator" && text.starts_with(OWN_CREATOR));
    let mut locations = Vec::new();
    let mut mains = Vec::new();
    for &(id, fields) in &defined {
        let process = process_of(fields);
        let main = if rank_of_location.contains_key(&id) { id } else { main_locations[&process] };
        let rank = rank_of_location.get(&main).or(rank_of_group.get(&u64::from(process)));
        let process_name = match (rank, group_name(process)) {
            (Some(rank), _) if !keeps_names => format!("rank {rank}"),
            (_, "") => format!("process {process}"),
            (_, name) => name.to_owned(),
        };
        let own_name = match records.text(fields, "name") {
            "" => metric_names.get(&id).map_or_else(|| format!("location {id}"), |&name| name.to_owned()),
            name => name.to_owned(),
        };
        let name = match () {
            _ if keeps_names || rank.is_none() && main_locations.len() == 1 => own_name,
            _ if id == main => process_name.clone(),
            _ => format!("{process_name} · {own_name}"),
        };
        let node = groups.get(&process).and_then(|group| nodes.get(&group.id("node")));
        let above = node.into_iter().flat_map(|node| ancestry(node, |node| nodes.get(&node.id("parent"))));
        let mut path: Vec<String> = above.map(|node| records.text(node, "name").to_owned()).collect();
        path.reverse();
        path.push(process_name);
        let lane = definitions.lanes.intern(Lane { key: id.to_string(), name, path, ..Lane::default() });
        locations.push(Location { id, group: fields.id("location_group"), lane });
        mains.push(main);
    }
    for (location, main) in locations.iter().zip(mains).filter(|(location, main)| location.id != *main) {
        definitions.lanes[location.lane].main_lane = definitions.lanes.find(&main.to_string());
    }
    tell_apart(definitions);
    locations
}

/// For each location that records metrics, the name of the first. Score-P gives such locations no name.
fn metric_names(records: &Records) -> FxHashMap<u64, &str> {
    let members = records.by_id(METRIC_MEMBER, |fields| records.text(fields, "name"));
    let first_member = |class: &Fields| members.get(&(class.list("members").first()?.number()? as u32)).copied();
    let classes = records.by_id(METRIC_CLASS, first_member);
    let instances = records.of(METRIC_INSTANCE).iter().map(|fields| (fields, "metric_class"));
    let recorders = records.of(METRIC_CLASS_RECORDER).iter().map(|fields| (fields, "metric"));
    let named = instances.chain(recorders).rev();
    named
        .filter_map(|(fields, class)| Some((fields.number("recorder")?, (*classes.get(&fields.id(class))?)?)))
        .collect()
}

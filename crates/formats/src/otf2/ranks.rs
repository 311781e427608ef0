//! Finds the lane behind a rank. Events name their peers by rank in a communicator, whose group lists positions in
//! its paradigm's world, which in turn lists locations.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tracedrop_model::{Communicator, Definitions, LaneId};

use super::codes::MPI;
use super::definitions::Records;
use super::lanes::Location;
use super::layouts::{COMM, GROUP, INTER_COMM, RMA_WIN};
use crate::Fields;

const WORLD_OF_LOCATIONS: u32 = 4;
const COMMUNICATOR_GROUP: u32 = 5;
const SELF_GROUP: u32 = 6;
const WORLD_OF_LOCATION_GROUPS: u32 = 7;
const HAS_WORLD_RANKS: u64 = 1;
/// On an inter-communicator, the root's name for itself.
const THIS_RANK: u32 = u32::MAX - 1;

/// All members of a paradigm, by world rank.
pub struct World {
    pub members: Vec<u64>,
    pub lists_groups: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Group {
    OwnProcess,
    Ranks { paradigm: u8, members: Vec<u64>, has_world_ranks: bool },
}

#[derive(Serialize, Deserialize)]
pub struct Ranks {
    worlds: FxHashMap<u8, Vec<Option<LaneId>>>,
    groups: FxHashMap<u32, Group>,
    /// The group of each communicator, and the second one of an inter-communicator.
    communicators: FxHashMap<u32, (u32, Option<u32>)>,
    /// The communicator of each window.
    pub windows: FxHashMap<u32, u32>,
}

/// The ranks of one communicator, as one process sees them.
#[derive(Clone, Copy)]
pub struct Peers<'a> {
    own: LaneId,
    group: Option<&'a Group>,
    world: &'a [Option<LaneId>],
}

fn members(group: &Fields) -> Vec<u64> {
    group.list("members").iter().map(|member| member.number().unwrap_or(u64::MAX)).collect()
}

/// A group's type and paradigm. The oldest format knows only MPI's, under other numbers.
fn kind(group: &Fields) -> (u32, u8) {
    match (group.get("paradigm"), group.id("old_type")) {
        (Some(_), _) => (group.id("type"), group.id("paradigm") as u8),
        (None, 4) => (COMMUNICATOR_GROUP, MPI),
        (None, 5) => (SELF_GROUP, MPI),
        (None, 6) => (WORLD_OF_LOCATIONS, MPI),
        (None, old_type) => (old_type, MPI),
    }
}

/// Worlds go by paradigm and not by id, since EZTrace gives its world and a communicator's group the same id.
pub fn worlds(records: &Records) -> FxHashMap<u8, World> {
    let mut worlds = FxHashMap::default();
    for group in records.of(GROUP) {
        if let (group_type @ (WORLD_OF_LOCATIONS | WORLD_OF_LOCATION_GROUPS), paradigm) = kind(group) {
            let lists_groups = group_type == WORLD_OF_LOCATION_GROUPS;
            worlds.entry(paradigm).or_insert_with(|| World { members: members(group), lists_groups });
        }
    }
    worlds
}

impl Ranks {
    /// Also defines the communicators.
    pub fn new(records: &Records, locations: &[Location], definitions: &mut Definitions) -> Ranks {
        let by_location: FxHashMap<u64, LaneId> =
            locations.iter().map(|location| (location.id, location.lane)).collect();
        let by_group: FxHashMap<u64, LaneId> =
            locations.iter().map(|location| (location.group.into(), definitions.process_of(location.lane))).collect();
        let worlds = worlds(records).into_iter().map(|(paradigm, world)| {
            let lanes = if world.lists_groups { &by_group } else { &by_location };
            (paradigm, world.members.iter().map(|member| lanes.get(member).copied()).collect())
        });

        let mut groups = FxHashMap::default();
        for fields in records.of(GROUP) {
            let group = match kind(fields) {
                (SELF_GROUP, _) => Group::OwnProcess,
                (COMMUNICATOR_GROUP, paradigm) => {
                    let has_world_ranks = fields.number("flags").is_some_and(|flags| flags & HAS_WORLD_RANKS != 0);
                    Group::Ranks { paradigm, members: members(fields), has_world_ranks }
                }
                _ => continue,
            };
            groups.entry(fields.id("id")).or_insert(group);
        }

        let size = |group: Option<u32>| match group.and_then(|group| groups.get(&group)) {
            Some(Group::Ranks { members, .. }) => members.len() as u32,
            own_process => own_process.is_some().into(),
        };
        let mut communicators = FxHashMap::default();
        let within = records.of(COMM).iter().map(|fields| (fields, (fields.id("group"), None)));
        let between =
            records.of(INTER_COMM).iter().map(|fields| (fields, (fields.id("group_a"), Some(fields.id("group_b")))));
        for (fields, (first, second)) in within.chain(between) {
            communicators.entry(fields.id("id")).or_insert((first, second));
            let named =
                Communicator { name: records.text(fields, "name").to_owned(), size: size(Some(first)) + size(second) };
            definitions.communicators.entry(fields.id("id")).or_insert(named);
        }
        Ranks {
            worlds: worlds.collect(),
            groups,
            communicators,
            windows: records.by_id(RMA_WIN, |window| window.id("comm")),
        }
    }

    /// `own` is the main lane of the asking process.
    pub fn peers(&self, communicator: u32, own: LaneId, definitions: &Definitions) -> Peers<'_> {
        let of_group = |group: Option<&u32>| {
            let group = group.and_then(|group| self.groups.get(group));
            let world = if let Some(Group::Ranks { paradigm, .. }) = group { self.worlds.get(paradigm) } else { None };
            Peers { own, group, world: world.map_or(&[], Vec::as_slice) }
        };
        match self.communicators.get(&communicator) {
            Some((first, Some(second))) if of_group(Some(first)).include_own(definitions) => of_group(Some(second)),
            groups => of_group(groups.map(|(first, _)| first)),
        }
    }
}

impl Peers<'_> {
    #[inline]
    pub fn lane(&self, rank: u32) -> Option<LaneId> {
        let position = match self.group? {
            _ if rank == THIS_RANK => return Some(self.own),
            Group::OwnProcess => return (rank != u32::MAX).then_some(self.own),
            Group::Ranks { has_world_ranks: true, .. } => rank.into(),
            Group::Ranks { members, .. } => *members.get(rank as usize)?,
        };
        self.at(position)
    }

    fn at(&self, position: u64) -> Option<LaneId> {
        *self.world.get(usize::try_from(position).ok()?)?
    }

    fn include_own(&self, definitions: &Definitions) -> bool {
        let Some(Group::Ranks { members, .. }) = self.group else { return self.group.is_some() };
        members.iter().filter_map(|&position| self.at(position)).any(|lane| definitions.process_of(lane) == self.own)
    }
}

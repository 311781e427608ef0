//! The names and communicators that a trace defines itself.

use std::collections::BTreeMap;

use tracedrop_model::{Category, Region};
use tracedrop_replay::Blocking;

use crate::Value;
use crate::pcf::Names;

const LIBRARY_BLOCKS: std::ops::Range<u64> = 1..200;
const COLLECTIVES: &str = "Barrier Bcast Gather Gatherv Scatter Scatterv Allgather Allgatherv Alltoall Alltoallv \
    Reduce Allreduce Reduce_scatter Reduce_scatter_block Scan Alltoallw";
pub const REDUCE: i64 = 10;
/// A `.trf` has no `Reduce_scatter_block`, so its scan has the number of that.
pub const TRF_SCAN: i64 = 13;

pub fn collective_name(code: u16, blocking: Blocking) -> String {
    match (COLLECTIVES.split(' ').nth(code.into()), blocking) {
        (Some(name), Blocking::Start | Blocking::Wait) => format!("MPI_I{}", name.to_lowercase()),
        (Some(name), _) => format!("MPI_{name}"),
        (None, _) => format!("collective {code}"),
    }
}

/// The numbers and quoted texts of a definition, in order.
pub fn values(fields: &[u8]) -> Vec<Value> {
    let text = String::from_utf8_lossy(fields);
    let parts = text.split('"').enumerate().flat_map(|(index, part)| {
        let numbers = part.split(|c: char| !c.is_ascii_digit() && c != '-').filter_map(|own| own.parse().ok());
        if index % 2 == 1 { vec![Value::Text(part.to_owned())] } else { numbers.map(Value::Signed).collect() }
    });
    parts.collect()
}

pub struct Defined {
    pub names: Names,
    blocks: BTreeMap<u64, Region>,
    pub communicator_sizes: BTreeMap<u32, u32>,
}

impl Defined {
    pub fn new(names: Names) -> Defined {
        Defined { names, blocks: BTreeMap::new(), communicator_sizes: BTreeMap::new() }
    }

    pub fn add(&mut self, name: &[u8], fields: &[u8]) {
        use Value::{Signed, Text};
        match (name, values(fields).as_slice()) {
            (b"block definition", [Signed(block), Text(name), Text(group), ..]) => {
                let region =
                    Region { group: group.clone(), category: Category::of(group, name), ..Region::named(name.clone()) };
                self.blocks.insert(*block as u64, region);
            }
            (b"user event value definition", [Signed(code), Signed(value), Text(name)]) => {
                self.names.name_value(*code as u64, *value as u64, name.clone());
            }
            (b"communicator definition", [Signed(id), Signed(size), ..]) => {
                self.communicator_sizes.insert(*id as u32, *size as u32);
            }
            _ => {}
        }
    }

    pub fn block(&self, block: u64) -> Region {
        let category = if LIBRARY_BLOCKS.contains(&block) { Category::Mpi } else { Category::Compute };
        self.blocks
            .get(&block)
            .cloned()
            .unwrap_or_else(|| Region { category, ..Region::named(format!("block {block}")) })
    }
}

//! Assembles OTF2 archives field by field.

use std::collections::BTreeMap;

use crate::files::Files;

pub const UNDEFINED: u64 = u64::MAX;
pub const MPI: u8 = 4;
/// Far smaller than real ones, so that a short trace has several.
pub const CHUNK_BYTES: usize = 256;

#[derive(Clone)]
pub enum Field {
    Byte(u8),
    /// Compressed, of either width.
    Number(u64),
    Fixed(u64),
    Text(String),
}

use Field::*;

type Record = (u8, Vec<Field>);

#[derive(Default)]
pub struct Archive {
    pub is_big_endian: bool,
    definitions: Vec<Record>,
    strings: u64,
    local_definitions: BTreeMap<u64, Vec<Record>>,
    events: BTreeMap<u64, Vec<(u64, Record)>>,
}

pub fn numbers<const N: usize>(values: [u64; N]) -> Vec<Field> {
    values.map(Number).to_vec()
}

impl Archive {
    /// A run at 1,000 ticks a second, whose ranks have these locations. Communicator 0 is the world, and regions 0
    /// to 2 are `main`, `work` and `MPI_Send`.
    pub fn mpi(locations: &[u64]) -> Archive {
        let mut archive = Archive::default();
        archive.define(5, numbers([1000, 0, 0]));
        let (node, process) = (archive.string("node"), archive.string("MPI Rank"));
        archive.define(12, vec![Number(0), node.clone(), node, Number(UNDEFINED)]);
        for (rank, &location) in (0..).zip(locations) {
            archive.define(13, vec![Number(rank), process.clone(), Byte(1), Number(0)]);
            archive.location(location, "Master thread", rank);
        }
        archive.group(0, 4, locations);
        archive.communicator(0, &(0..locations.len() as u64).collect::<Vec<_>>());
        for (id, name, paradigm) in [(0, "main", 2), (1, "work", 2), (2, "MPI_Send", MPI)] {
            archive.region(id, name, paradigm, 1);
        }
        archive
    }

    pub fn define(&mut self, kind: u8, fields: Vec<Field>) {
        self.definitions.push((kind, fields));
    }

    pub fn string(&mut self, text: &str) -> Field {
        self.strings += 1;
        self.define(10, vec![Number(self.strings), Text(text.into())]);
        Number(self.strings)
    }

    pub fn location(&mut self, id: u64, name: &str, process: u64) {
        let name = self.string(name);
        self.define(14, vec![Number(id), name, Byte(1), Number(0), Number(process)]);
        self.events.entry(id).or_default();
    }

    pub fn region(&mut self, id: u64, name: &str, paradigm: u8, role: u8) {
        let (name, none) = (self.string(name), Number(UNDEFINED));
        let old = vec![Number(id), name.clone(), none.clone(), Byte(0), none, Number(0), Number(0)];
        self.define(15, [old, vec![name, Byte(role), Byte(paradigm), Number(0)]].concat());
    }

    pub fn communicator(&mut self, id: u64, world_ranks: &[u64]) {
        self.group(id + 1, 5, world_ranks);
        let name = self.string(&format!("comm {id}"));
        self.define(22, vec![Number(id), name, Number(id + 1), Number(UNDEFINED)]);
    }

    fn group(&mut self, id: u64, kind: u8, members: &[u64]) {
        let mut fields = vec![Number(id), Number(UNDEFINED), Byte(0), Number(members.len() as u64)];
        fields.extend(members.iter().copied().map(Number).chain([Byte(kind), Byte(MPI), Number(0)]));
        self.define(18, fields);
    }

    pub fn define_locally(&mut self, location: u64, kind: u8, fields: Vec<Field>) {
        self.local_definitions.entry(location).or_default().push((kind, fields));
    }

    pub fn event(&mut self, location: u64, ticks: u64, kind: u8, fields: Vec<Field>) -> &mut Archive {
        self.events.entry(location).or_default().push((ticks, (kind, fields)));
        self
    }

    pub fn enter(&mut self, location: u64, ticks: u64, region: u64) -> &mut Archive {
        self.event(location, ticks, 12, numbers([region]))
    }

    pub fn leave(&mut self, location: u64, ticks: u64, region: u64) -> &mut Archive {
        self.event(location, ticks, 13, numbers([region]))
    }

    pub fn call(&mut self, location: u64, ticks: std::ops::Range<u64>, region: u64) -> &mut Archive {
        self.enter(location, ticks.start, region).leave(location, ticks.end, region)
    }

    pub fn files(&self) -> Files {
        let versions = [1, 2, 3, 0, 0].map(Byte);
        let storage = [Fixed(CHUNK_BYTES as u64), Fixed(CHUNK_BYTES as u64), Byte(1), Byte(1), Fixed(0), Fixed(0)];
        let about = ["", "a test", ""].map(|text| Text(text.into()));
        let anchor = [&self.magic()[..], &[Text("OTF2".into())], &versions, &storage, &about].concat();
        let mut files =
            Files::one("t.otf2", self.encode(&anchor)).with("t.def", self.definition_file(&self.definitions));
        for (location, events) in &self.events {
            let local = self.local_definitions.get(location).map_or(&[][..], Vec::as_slice);
            let events = events.iter().map(|(ticks, record)| {
                let is_bare = matches!(record.0, 12 | 13 | 16 | 17 | 20 | 21 | 24 | 28..=30);
                (Some(*ticks), self.record(record, is_bare))
            });
            files = files.with(&format!("t/{location}.def"), self.definition_file(local));
            files = files.with(&format!("t/{location}.evt"), self.chunks(events));
        }
        files
    }

    fn definition_file(&self, records: &[Record]) -> Vec<u8> {
        self.chunks(records.iter().map(|record| (None, self.record(record, false))))
    }

    fn chunks(&self, records: impl Iterator<Item = (Option<u64>, Vec<u8>)>) -> Vec<u8> {
        /// A time stamp and the marks that end a file.
        const SPARE_BYTES: usize = 11;
        let header = self.encode(&[&self.magic()[..], &[Fixed(0), Fixed(0)]].concat());
        let (mut file, mut stamped) = (header.clone(), None);
        for (time, record) in records {
            if file.len() % CHUNK_BYTES + record.len() + SPARE_BYTES >= CHUNK_BYTES {
                file.resize(file.len().next_multiple_of(CHUNK_BYTES), 0);
                file.extend(&header);
                stamped = None;
            }
            if let Some(ticks) = time.filter(|_| time != stamped) {
                file.extend(self.encode(&[Byte(5), Fixed(ticks)]));
            }
            stamped = time;
            file.extend(record);
        }
        [file, vec![2, 1]].concat()
    }

    fn record(&self, (kind, fields): &Record, is_bare: bool) -> Vec<u8> {
        let body = self.encode(fields);
        [if is_bare { vec![*kind] } else { vec![*kind, body.len() as u8] }, body].concat()
    }

    fn magic(&self) -> [Field; 2] {
        [Byte(3), Byte(if self.is_big_endian { 0x23 } else { 0x42 })]
    }

    fn encode(&self, fields: &[Field]) -> Vec<u8> {
        let low_bytes = |value: u64, len: usize| {
            if self.is_big_endian {
                value.to_be_bytes()[8 - len..].to_vec()
            } else {
                value.to_le_bytes()[..len].to_vec()
            }
        };
        let encode = |field: &Field| match *field {
            Byte(byte) => vec![byte],
            Number(UNDEFINED) => vec![0xff],
            Number(value) => {
                let len = 8 - value.leading_zeros() as usize / 8;
                [vec![len as u8], low_bytes(value, len)].concat()
            }
            Fixed(value) => low_bytes(value, 8),
            Text(ref text) => [text.as_bytes(), &[0]].concat(),
        };
        fields.iter().flat_map(encode).collect()
    }
}

//! What a record of counters means.

use tracedrop_model::{FileId, FileUse, FileUser, Interval, IoTally, Load, Time, Transfers};

use super::modules::Counters;
use super::region::Names;
use crate::nesting::ticks_of;

impl Counters<'_> {
    /// Counters that the module lacks or did not measure add nothing.
    pub fn sum(&self, names: &[&str]) -> u64 {
        names.iter().flat_map(|name| self.get(name)).fold(0, |sum, &count| sum.saturating_add(count.max(0) as u64))
    }

    fn ticks(&self, name: &str) -> u64 {
        self.get(name).first().and_then(|&bits| ticks_of(f64::from_bits(bits as u64))).unwrap_or(0).max(0) as u64
    }

    /// A data set counts towards the file that holds it.
    pub fn file_name<'a>(&self, module: &str, names: &'a Names) -> Option<&'a str> {
        let own = names.get(self.id);
        if module != "H5D" {
            return own;
        }
        let of_file = self.get("FILE_ID").first().and_then(|&id| names.get(id as u64));
        of_file.or(own.map(|name| name.split_once(':').map_or(name, |(file, _)| file)))
    }

    pub fn file_use(&self, file: FileId) -> FileUse {
        let transfers = |counts, bytes, time| Transfers {
            count: self.sum(counts),
            bytes: self.sum(&[bytes]),
            ticks: self.ticks(time),
        };
        let tally = IoTally {
            reads: transfers(
                &["READS", "INDEP_READS", "COLL_READS", "SPLIT_READS", "NB_READS"],
                "BYTES_READ",
                "F_READ_TIME",
            ),
            writes: transfers(
                &["WRITES", "INDEP_WRITES", "COLL_WRITES", "SPLIT_WRITES", "NB_WRITES"],
                "BYTES_WRITTEN",
                "F_WRITE_TIME",
            ),
            opens: self.sum(&["OPENS", "INDEP_OPENS", "COLL_OPENS"]),
            closes: 0,
            seeks: self.sum(&["SEEKS"]),
            flushes: self.sum(&["FLUSHES", "SYNCS", "FSYNCS", "FDSYNCS"]),
            meta_ticks: self.ticks("F_META_TIME"),
        };
        let mut span = Interval::NOTHING;
        // What never happened has a time of 0.
        let moments =
            self.layout.fields.keys().filter(|name| name.ends_with("_TIMESTAMP")).map(|name| self.ticks(name));
        moments.filter(|&ticks| ticks > 0).for_each(|ticks| span.include(Interval::at(Time(0).after(ticks))));
        let sizes =
            |name| std::array::from_fn(|class| self.get(name).get(class).map_or(0, |&count| count.max(0) as u64));
        let backward = |all: Transfers, name| match self.get(name) {
            &[sequential] if sequential >= 0 => all.count.saturating_sub(sequential as u64),
            _ => 0,
        };
        let user = self.rank.try_into().map_or(FileUser::AllRanks, FileUser::Rank);
        let load = |rank, bytes, time| {
            let user = FileUser::Rank((*self.get(rank).first()?).try_into().ok()?);
            Some(Load { user, bytes: self.sum(&[bytes]), ticks: self.ticks(time) })
        };
        let fastest = load("FASTEST_RANK", "FASTEST_RANK_BYTES", "F_FASTEST_RANK_TIME");
        let slowest = load("SLOWEST_RANK", "SLOWEST_RANK_BYTES", "F_SLOWEST_RANK_TIME");
        FileUse {
            file,
            user,
            span,
            tally,
            sizes: [sizes("SIZE_READ"), sizes("SIZE_WRITE")],
            backward: [backward(tally.reads, "SEQ_READS"), backward(tally.writes, "SEQ_WRITES")],
            collective: [self.sum(&["COLL_READS", "SPLIT_READS"]), self.sum(&["COLL_WRITES", "SPLIT_WRITES"])],
            misaligned: [self.sum(&["FILE_NOT_ALIGNED"]), self.sum(&["MEM_NOT_ALIGNED"])],
            extremes: fastest.zip(slowest).filter(|_| user == FileUser::AllRanks).map(Into::into),
        }
    }
}

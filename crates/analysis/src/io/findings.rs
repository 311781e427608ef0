//! Known causes of slow I/O, with the default thresholds of Drishti. Each is told once, with the file that shows it most.

use tracedrop_model::{FileUse, FileUser, Load, Pace, Transfers};

use super::filter::Level;
use super::uses::{Uses, by_file, is_on_timeline, total, user_name};
use super::{IoFilter, span_s};
use crate::finding::{Evidence, Finding};
use crate::{Result, Selection};

const MANY_REQUESTS: f64 = 1000.0;
/// The size classes up to 1 MiB.
const SMALL_CLASSES: usize = 5;
const SMALL_SHARE: f64 = 0.1;
const RANDOM_SHARE: f64 = 0.2;
const MISALIGNED_SHARE: f64 = 0.1;
const SLOW_METADATA_S: f64 = 30.0;
const STRAGGLER_SHARE: f64 = 0.15;
const UNEVEN_SHARE: f64 = 0.3;
const STDIO_SHARE: f64 = 0.1;
const SIDES: [&str; 2] = ["reads", "writes"];

/// By falling cost. Unavailable for a trace without I/O.
pub async fn findings(selection: &Selection<'_>, pace: &Pace) -> Result<Vec<Finding>> {
    let filter = IoFilter::default();
    let (uses, chosen) = (Uses::new(selection, &filter, pace).await?, filter.apply(&selection.store.definitions)?);
    let files = by_file(uses.all.iter().filter(|own| chosen.contains(own.file)));
    Ok(judge(selection, &files, &uses.all))
}

/// `files` are the uses of each chosen file, and `all` those in every interface.
pub(super) fn judge(selection: &Selection, files: &[Vec<&FileUse>], all: &[FileUse]) -> Vec<Finding> {
    let ranks = selection.store.recorded_io.as_ref().filter(|_| selection.is_whole_run()).map_or(0, |own| own.ranks);
    let lanes = selection.lanes.len().max(ranks as usize).max(1) as f64;
    let mut judge = Judge { selection, files, lanes, found: Vec::new() };
    for side in 0..SIDES.len() {
        judge.small_requests(side);
        judge.random_access(side);
        judge.no_collectives(side, all);
        judge.uneven_sizes(side);
    }
    judge.misalignment();
    judge.slow_metadata();
    judge.stragglers();
    judge.heavy_stdio();
    judge.found.sort_by(|a, b| b.cost_s.total_cmp(&a.cost_s));
    judge.found
}

fn transfers(own: &FileUse, side: usize) -> Transfers {
    [own.tally.reads, own.tally.writes][side]
}

fn sum(uses: &[&FileUse], figure: impl Fn(&FileUse) -> u64) -> f64 {
    uses.iter().map(|own| figure(own) as f64).sum()
}

fn percent(share: f64) -> String {
    // Almost all is not all.
    format!("{:.0}%", if share < 1.0 { (100.0 * share).min(99.0) } else { 100.0 })
}

/// The item with the greatest score, the first of equals.
fn worst<T>(items: impl Iterator<Item = T>, score: impl Fn(&T) -> f64) -> Option<T> {
    items.min_by(|a, b| score(b).total_cmp(&score(a)))
}

struct Verdict<'a> {
    kind: String,
    text: String,
    advice: &'static str,
    /// Over all lanes.
    ticks: f64,
    uses: &'a [&'a FileUse],
    culprit: FileUser,
}

/// How much of a figure meets some test, and the file and user with most of that.
struct Part<'a> {
    part: f64,
    whole: f64,
    uses: &'a [&'a FileUse],
    culprit: FileUser,
}

impl<'a> Part<'a> {
    fn of(
        files: &'a [Vec<&'a FileUse>],
        part: impl Fn(&FileUse) -> u64,
        whole: impl Fn(&FileUse) -> u64,
    ) -> Option<Part<'a>> {
        let uses = worst(files.iter(), |uses| sum(uses, &part))?;
        let culprit = worst(uses.iter(), |own| part(own) as f64)?.user;
        let [part, whole] = [&part as &dyn Fn(&FileUse) -> u64, &whole]
            .map(|figure| files.iter().map(|uses| sum(uses, figure)).sum::<f64>());
        (whole > 0.0).then_some(Part { part, whole, uses, culprit })
    }

    fn share(&self) -> f64 {
        (self.part / self.whole).min(1.0)
    }

    fn verdict(&self, kind: String, text: String, advice: &'static str, ticks: f64) -> Verdict<'a> {
        Verdict { kind, text, advice, ticks, uses: self.uses, culprit: self.culprit }
    }
}

struct Judge<'a> {
    selection: &'a Selection<'a>,
    files: &'a [Vec<&'a FileUse>],
    lanes: f64,
    found: Vec<Finding>,
}

impl<'a> Judge<'a> {
    fn name(&self, uses: &[&FileUse]) -> &'a str {
        &self.selection.store.definitions.files[uses[0].file].name
    }

    fn level(&self, own: &FileUse) -> Level {
        Level::of(&self.selection.store.definitions.files[own.file].interface)
    }

    fn sum(&self, figure: impl Fn(&FileUse) -> u64) -> f64 {
        self.files.iter().map(|uses| sum(uses, &figure)).sum()
    }

    fn seconds(&self, ticks: f64) -> f64 {
        ticks * self.selection.clock.seconds(1u64)
    }

    fn raise(&mut self, Verdict { kind, text, advice, ticks, uses, culprit }: Verdict) {
        let (selection, file) = (self.selection, &self.selection.store.definitions.files[uses[0].file]);
        let of_culprit: Vec<&FileUse> = uses.iter().copied().filter(|own| own.user == culprit).collect();
        let span = total(if of_culprit.is_empty() { uses } else { &of_culprit }).1;
        let evidence = Evidence {
            file: Some(IoFilter { interface: Some(file.interface.clone()), file: file.name.clone() }),
            span_s: span_s(span, selection.clock).filter(|_| is_on_timeline(uses)),
            lane: if let FileUser::Lane(lane) = culprit { Some(lane) } else { None },
            regions: None,
        };
        let lanes = (culprit != FileUser::AllRanks).then(|| user_name(selection, culprit)).into_iter().collect();
        let cost_s = self.seconds(ticks) / self.lanes;
        self.found.push(Finding { kind, text, advice: advice.into(), cost_s, lanes, evidence, ..Finding::default() });
    }

    /// For a fault that more than `limit` of the requests, and many, have. They cost their share of the time.
    fn frequent(&mut self, side: usize, count: impl Fn(&FileUse) -> u64, limit: f64, words: [&'static str; 3]) {
        let ([kind, fault, advice], requests) = (words, SIDES[side]);
        let found = Part::of(self.files, count, |own| transfers(own, side).count);
        let Some(found) = found.filter(|own| own.share() > limit && own.part > MANY_REQUESTS) else { return };
        let (share, name) = (percent(found.share()), self.name(found.uses));
        let text = format!("{} of {} {requests} ({share}) {fault}. {name} has the most.", found.part, found.whole);
        let ticks = found.share() * self.sum(|own| transfers(own, side).ticks);
        self.raise(found.verdict(format!("{kind}_{requests}"), text, advice, ticks));
    }

    fn small_requests(&mut self, side: usize) {
        let count = |own: &FileUse| own.sizes[side][..SMALL_CLASSES].iter().copied().fold(0, u64::saturating_add);
        let advice = "Each request has a fixed cost. Gather the data in a buffer and move it in fewer, larger pieces.";
        self.frequent(side, count, SMALL_SHARE, ["small", "move 1 MiB or less", advice]);
    }

    fn random_access(&mut self, side: usize) {
        let advice = "Jumping back defeats read-ahead and the merging of writes. Go through the file in rising order.";
        self.frequent(side, |own| own.backward[side], RANDOM_SHARE, ["random", "jump back in their file", advice]);
    }

    fn misalignment(&mut self) {
        let places = [
            ("file", "Make offsets and sizes multiples of the file system's block or stripe size."),
            ("memory", "Allocate the buffers with posix_memalign or aligned_alloc."),
        ];
        for (at, (place, advice)) in places.into_iter().enumerate() {
            let found = Part::of(self.files, |own| own.misaligned[at], |own| own.tally.transfers().count);
            let Some(found) = found.filter(|own| own.share() > MISALIGNED_SHARE) else { continue };
            let (share, name) = (percent(found.share()), self.name(found.uses));
            let text = format!("{share} of all requests miss the {place} alignment. {name} has the most.");
            let ticks = found.share() * self.sum(|own| own.tally.transfers().ticks);
            self.raise(found.verdict(format!("misaligned_{place}"), text, advice, ticks));
        }
    }

    fn heavy_stdio(&mut self) {
        let of_stdio = |own: &FileUse| match self.level(own) {
            Level::Buffered => own.tally.transfers(),
            _ => Transfers::default(),
        };
        let found = Part::of(self.files, |own| of_stdio(own).bytes, |own| own.tally.transfers().bytes);
        let Some(found) = found.filter(|own| own.share() > STDIO_SHARE) else { return };
        let (share, name) = (percent(found.share()), self.name(found.uses));
        let text = format!("{share} of all bytes go through stdio. {name} has the most.");
        let advice = "Stdio suits logs and small inputs. Move bulk data with MPI-IO, or a library such as HDF5.";
        let ticks = self.sum(|own| of_stdio(own).ticks);
        self.raise(found.verdict("heavy_stdio".into(), text, advice, ticks));
    }

    fn no_collectives(&mut self, side: usize, all: &[FileUse]) {
        let files = by_file(all.iter().filter(|own| self.level(own) == Level::Mpi));
        let (count, requests) = (|own: &FileUse| transfers(own, side).count, SIDES[side]);
        let has_collectives = files.iter().flatten().any(|own| own.collective[side] > 0);
        let found = Part::of(&files, count, count).filter(|own| own.part > MANY_REQUESTS && !has_collectives);
        let Some(found) = found else { return };
        let name = self.name(found.uses);
        let text = format!("None of {} MPI-IO {requests} is collective. {name} has the most.", found.part);
        let advice = "Use the calls that end in _all, so that MPI can merge the requests of all ranks.";
        let ticks = files.iter().map(|uses| sum(uses, |own| transfers(own, side).ticks)).sum();
        self.raise(found.verdict(format!("no_collective_{requests}"), text, advice, ticks));
    }

    fn slow_metadata(&mut self) {
        let sharers = |own: &FileUse| if own.user == FileUser::AllRanks { self.lanes } else { 1.0 };
        let each_s = |own: &FileUse| self.seconds(own.tally.meta_ticks as f64) / sharers(own);
        let uses = self.files.iter().flat_map(|uses| uses.iter().map(move |&own| (uses, own)));
        let slow = uses.filter(|(_, own)| each_s(own) > SLOW_METADATA_S);
        let ticks = slow.clone().map(|(_, own)| own.tally.meta_ticks as f64).sum();
        let Some((uses, own)) = worst(slow, |(_, own)| each_s(own)) else { return };
        let (name, user) = (self.name(uses), user_name(self.selection, own.user));
        let text = format!("Opens, seeks and other metadata calls on {name} take {:.0} s on {user}.", each_s(own));
        let advice = "Open the file once and keep it open, or let one rank query it and tell the others.";
        self.raise(Verdict { kind: "slow_metadata".into(), text, advice, ticks, uses, culprit: own.user });
    }

    fn stragglers(&mut self) {
        let gaps = self.files.iter().filter_map(|uses| {
            let [fastest, slowest] = fastest_and_slowest(uses)?;
            let share = |gap: u64, whole: f64| (gap as f64 / whole.max(1.0)).min(1.0);
            let ticks = slowest.ticks.abs_diff(fastest.ticks);
            let of_time = share(ticks, sum(uses, |own| own.tally.ticks()));
            let of_bytes = share(slowest.bytes.abs_diff(fastest.bytes), sum(uses, |own| own.tally.transfers().bytes));
            let gap = if of_bytes > of_time { (of_bytes, "bytes") } else { (of_time, "time") };
            (gap.0 > STRAGGLER_SHARE).then_some((uses, [fastest.user, slowest.user], gap, ticks as f64))
        });
        let Some((uses, users, (share, measure), ticks)) = worst(gaps, |gap| gap.3) else { return };
        let ([fast, slow], name, share) =
            (users.map(|user| user_name(self.selection, user)), self.name(uses), percent(share));
        let text = format!(
            "On {name}, the slowest ({slow}) and the fastest ({fast}) differ by {share} of the file's {measure}."
        );
        let advice = "The others wait for the slowest. Share the file's data evenly, and check how it is striped.";
        self.raise(Verdict { kind: "io_stragglers".into(), text, advice, ticks, uses, culprit: users[1] });
    }

    fn uneven_sizes(&mut self, side: usize) {
        let gaps = self.files.iter().filter_map(|uses| {
            let users = || uses.iter().filter(|own| own.user != FileUser::AllRanks && transfers(own, side).count > 0);
            let bytes = |own: &FileUse| transfers(own, side).bytes as f64;
            let (most, least) = (worst(users(), |own| bytes(own))?, worst(users(), |own| -bytes(own))?);
            let share = (bytes(most) - bytes(least)) / bytes(most).max(1.0);
            let ticks = share * transfers(most, side).ticks as f64;
            (share > UNEVEN_SHARE).then_some((uses, [most.user, least.user], share, ticks))
        });
        let Some((uses, users, share, ticks)) = worst(gaps, |gap| gap.3) else { return };
        let ([most, least], name, verb) =
            (users.map(|user| user_name(self.selection, user)), self.name(uses), SIDES[side]);
        let text = format!("On {name}, {least} {verb} {} fewer bytes than {most}.", percent(share));
        let advice = "Give each rank an equal part of the file, or let collective MPI-IO spread it.";
        self.raise(Verdict { kind: format!("uneven_{verb}"), text, advice, ticks, uses, culprit: users[0] });
    }
}

/// None unless several users moved data.
fn fastest_and_slowest(uses: &[&FileUse]) -> Option<[Load; 2]> {
    let busy = uses.iter().filter(|own| own.tally.transfers().count > 0);
    let load = |own: &FileUse| Load { user: own.user, bytes: own.tally.transfers().bytes, ticks: own.tally.ticks() };
    let loads = busy.flat_map(|own| own.extremes.unwrap_or([load(own); 2]));
    let [fastest, slowest] = [loads.clone().min_by_key(|load| load.ticks)?, loads.max_by_key(|load| load.ticks)?];
    (fastest.user != slowest.user).then_some([fastest, slowest])
}

//! From figures to causes. Imbalance comes first, and the waits that it explains are not reported again.

use rustc_hash::FxHashMap;
use tracedrop_model::{Category, Interval, LaneId, Pace, RegionId};
use tracedrop_store::Tally;

use super::efficiency::{LaneWork, is_work};
use super::stops::main_track;
use super::{Efficiency, Instance, Site, Subject, WaitKind, Waits};
use crate::Selection;
use crate::finding::{Evidence, Finding};
use crate::names::{Regions, demangled};
use crate::tasks::TaskReport;
use tracedrop_model::units::{counted, seconds, share};

/// These three are shares of the interval. Every run has some of each, and less than this is not worth a word.
const LEAST_IMBALANCE: f64 = 0.03;
const LEAST_WAITING: f64 = 0.05;
const LEAST_OVERHEAD: f64 = 0.1;
const LEAST_IO: f64 = 0.03;
/// Of a lane's time in a function to that of the others.
const LEAST_RATIO: f64 = 1.25;
const MOST_OF_A_KIND: usize = 3;
const MOST_LANES_NAMED: usize = 16;

struct Case<'a> {
    subject: &'a Subject<'a>,
    lanes: &'a [LaneWork],
    waits: &'a Waits,
}

pub(super) fn findings(
    subject: &Subject,
    lanes: &[LaneWork],
    waits: &Waits,
    efficiency: Option<Efficiency>,
    tasks: Option<&TaskReport>,
) -> Vec<Finding> {
    let case = Case { subject, lanes, waits };
    if let Some(tasks) = tasks {
        return crate::tasks::findings(tasks);
    }
    let mut findings = case.imbalances();
    let explained_s = findings.iter().map(|finding| finding.cost_s).sum::<f64>() * lanes.len() as f64;
    let unexplained = (1.0 - explained_s / waits.total_s()).max(0.0);
    let is_explained = |site: &&Site| {
        let (cause, caused_s) = site.main_cause;
        caused_s > site.seconds / 2.0 && findings.iter().any(|finding| finding.evidence.lane == Some(cause))
    };
    let sites: Vec<_> = waits.sites.iter().filter(|site| !is_explained(site)).take(MOST_OF_A_KIND).collect();
    findings.extend(sites.into_iter().filter_map(|site| case.waiting(site, unexplained)));
    findings.extend(efficiency.and_then(|own| own.transfer).and_then(|transfer| case.transfer(transfer)));
    findings.extend([Category::Threading, Category::Tracer].into_iter().filter_map(|category| case.overhead(category)));
    findings
}

pub(super) async fn of_io(selection: &Selection<'_>, length_s: f64, pace: &Pace) -> Vec<Finding> {
    let mut findings = crate::io::findings(selection, pace).await.unwrap_or_default();
    findings.retain(|finding| finding.cost_s > LEAST_IO * length_s);
    findings
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

impl Case<'_> {
    fn lane_name(&self, lane: LaneId) -> String {
        self.subject.selection.lane_name(lane).to_owned()
    }

    fn category(&self, region: RegionId) -> Category {
        self.subject.selection.store.definitions.regions[region].category
    }

    fn region_name(&self, region: RegionId) -> String {
        demangled(&self.subject.selection.store.definitions.regions[region].name).into_owned()
    }

    fn is_notable(&self, cost_s: f64, least_share: f64) -> bool {
        cost_s > least_share * self.subject.length_s()
    }

    /// Processes are compared with processes, and a host's threads only where there is one process.
    fn peers(&self) -> Vec<&LaneWork> {
        let definitions = &self.subject.selection.store.definitions;
        let processes: Vec<_> =
            self.lanes.iter().filter(|own| definitions.lanes[own.lane].main_lane.is_none()).collect();
        if processes.len() > 1 {
            processes
        } else {
            self.lanes.iter().filter(|own| own.categories[Category::Gpu as usize] == 0.0).collect()
        }
    }

    fn imbalances(&self) -> Vec<Finding> {
        let (peers, mut by_function) = (self.peers(), FxHashMap::<_, Vec<(usize, f64)>>::default());
        for (position, peer) in peers.iter().enumerate().filter(|_| peers.len() > 1) {
            let work =
                peer.functions.iter().filter(|(region, _)| region.is_none_or(|region| is_work(self.category(region))));
            work.for_each(|&(region, seconds)| by_function.entry(region).or_default().push((position, seconds)));
        }
        by_function.retain(|_, times| times.iter().any(|&(_, seconds)| self.is_notable(seconds, LEAST_IMBALANCE)));
        let mut findings: Vec<_> =
            by_function.into_iter().filter_map(|(region, times)| self.imbalance(&peers, region, times)).collect();
        findings.sort_by(|a, b| b.cost_s.total_cmp(&a.cost_s).then_with(|| a.region.cmp(&b.region)));
        findings.truncate(MOST_OF_A_KIND);
        findings
    }

    /// `times` are those of the peers that run the function, by their position.
    fn imbalance(
        &self,
        peers: &[&LaneWork],
        region: Option<RegionId>,
        mut times: Vec<(usize, f64)>,
    ) -> Option<Finding> {
        times.sort_by(|a, b| b.1.total_cmp(&a.1));
        let ((position, most_s), count) = (times[0], peers.len() as f64);
        let usual_s =
            median(times[1..].iter().map(|own| own.1).chain(std::iter::repeat(0.0)).take(peers.len() - 1).collect());
        // It holds the others up only as far as they have no other work to make up for it.
        let surplus_s = peers[position].useful_s - peers.iter().map(|peer| peer.useful_s).sum::<f64>() / count;
        let cost_s = (most_s - times.iter().map(|own| own.1).sum::<f64>() / count).min(surplus_s);
        (most_s > LEAST_RATIO * usual_s && self.is_notable(cost_s, LEAST_IMBALANCE)).then_some(())?;

        let slow: Vec<_> =
            times.iter().take_while(|own| own.1 > most_s.midpoint(usual_s)).map(|own| peers[own.0].lane).collect();
        let (name, is_serial) = (region.map(|region| self.region_name(region)), usual_s < most_s / 20.0);
        // Lanes that each have a job of their own are no imbalance.
        (!is_serial || slow.len() == 1).then_some(())?;
        let place = name.as_ref().map_or("computing between its recorded calls".into(), |name| format!("in {name}"));
        let mut text = match is_serial {
            true => {
                format!("{} spends {} {place}, which most others hardly do", self.lane_name(slow[0]), seconds(most_s))
            }
            false => format!(
                "{} spends {:.1}× the median {place} ({} against {})",
                self.lane_name(slow[0]),
                most_s / usual_s,
                seconds(most_s),
                seconds(usual_s)
            ),
        };
        text.extend(
            (slow.len() > 1).then(|| format!(", and {} nearly as long", counted(slow.len() as u64 - 1, "other"))),
        );
        let site = self
            .waits
            .sites
            .iter()
            .find(|site| slow.contains(&site.main_cause.0))
            .or(self.waits.sites.first())
            .filter(|_| self.others_wait_s(&slow) > cost_s / 2.0);
        text += &match site.and_then(|site| site.path.last()) {
            Some(call) => {
                format!("; the others wait {} each, above all in {call}.", seconds(self.others_wait_s(&slow)))
            }
            None => format!("; the others have {} less work each.", seconds(cost_s * count / (count - 1.0))),
        };
        let is_late_sender = is_serial && site.is_some_and(|site| site.kind == WaitKind::LateSender);
        Some(Finding {
            kind: if is_late_sender { "late_sender" } else { "load_imbalance" }.into(),
            text,
            advice: match is_serial {
                true => "Share this work among the lanes, or give the others something to do meanwhile.",
                false => "Spread this work more evenly. If the work is even already, see whether that node is slower or shared.",
            }
            .into(),
            cost_s,
            lanes: slow.iter().take(MOST_LANES_NAMED).map(|&lane| self.lane_name(lane)).collect(),
            region: name,
            evidence: Evidence { span_s: self.worst_wait_for(slow[0]).map(|worst| worst.span_s), lane: Some(slow[0]), regions: region.map(Regions::One), file: None },
        })
    }

    fn others_wait_s(&self, slow: &[LaneId]) -> f64 {
        let others: Vec<_> =
            self.waits.lanes.iter().filter(|own| own.waits_s > 0.0 && !slow.contains(&own.lane)).collect();
        others.iter().map(|own| own.waits_s).sum::<f64>() / others.len().max(1) as f64
    }

    fn worst_wait_for(&self, lane: LaneId) -> Option<Instance> {
        let instances = self.waits.causes.iter().map(|cause| cause.worst).filter(|worst| worst.cause == lane);
        instances.max_by(|a, b| (a.span_s.1 - a.span_s.0).total_cmp(&(b.span_s.1 - b.span_s.0)))
    }

    /// What the late lane spends most of a wait on.
    fn busy_with(&self, Instance { waiter, cause, span_s }: Instance) -> Option<RegionId> {
        let Subject { selection, all, .. } = self.subject;
        let span =
            all.corrected(waiter, Interval::new(selection.clock.time_at(span_s.0), selection.clock.time_at(span_s.1)));
        let mut tally = Tally::default();
        main_track(selection.store, cause)?.profile(&selection.store.pages, all.recorded(cause, span), &mut tally);
        let most = tally.drain().into_iter().max_by_key(|(_, totals)| totals.exclusive);
        most.filter(|(_, totals)| totals.exclusive > span.ticks() / 4).map(|(region, _)| region)
    }

    fn waiting(&self, site: &Site, unexplained: f64) -> Option<Finding> {
        let (each_s, (cause, caused_s)) = (site.seconds / self.lanes.len() as f64, site.main_cause);
        self.is_notable(each_s * unexplained, LEAST_WAITING).then_some(())?;
        let ([kind, _, reason], call) = (site.kind.words(), site.path.last().map_or("MPI", String::as_str));
        let caller = site.path.iter().rev().nth(1).map(|caller| format!(" (called by {caller})")).unwrap_or_default();
        let has_culprit = caused_s / site.seconds > (2.0 / self.lanes.len() as f64).clamp(0.3, 0.8);
        let who = if has_culprit {
            format!("{} of that is for {}", share(caused_s / site.seconds), self.lane_name(cause))
        } else {
            "The late lane changes from one time to the next".into()
        };
        let worst = self.busy_with(site.worst).map(|region| {
            format!(
                "; in the longest wait, {} is still in {}",
                self.lane_name(site.worst.cause),
                self.region_name(region)
            )
        });
        Some(Finding {
            kind: kind.into(),
            text: format!("Lanes wait {} on average in {call}{caller}, because {reason}. {who}{}.", seconds(each_s), worst.unwrap_or_default()),
            advice: match site.kind {
                WaitKind::LateSender => "Send sooner, or post MPI_Irecv and compute until the data is needed.",
                WaitKind::LateReceiver => "Post the receive sooner with MPI_Irecv, or send with MPI_Isend and go on.",
                WaitKind::Barrier => "See whether the barrier is needed at all, and even out the work before it.",
                WaitKind::LateBroadcast => "Share out what the root does before it, or use a non-blocking broadcast.",
                WaitKind::Finalize => "Even out the last part of the work.",
                _ => "Even out the work before it, call it less often, or use its non-blocking form and compute meanwhile.",
            }
            .into(),
            cost_s: each_s * unexplained,
            lanes: has_culprit.then(|| self.lane_name(cause)).into_iter().collect(),
            region: site.path.last().cloned(),
            evidence: Evidence { span_s: Some(site.worst.span_s), lane: Some(site.worst.cause), ..Evidence::default() },
        })
    }

    /// The region of a category that takes most time beside waiting, and that time over all lanes.
    fn costliest(&self, category: Category) -> Option<(RegionId, f64)> {
        let mut sums = FxHashMap::<RegionId, f64>::default();
        let times = self.lanes.iter().flat_map(|lane| lane.functions.iter().copied());
        for (region, seconds) in times.chain(self.waits.sites.iter().map(|site| (site.region, -site.seconds))) {
            region
                .filter(|&region| self.category(region) == category)
                .into_iter()
                .for_each(|region| *sums.entry(region).or_default() += seconds);
        }
        sums.into_iter().max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)))
    }

    fn about_region(&self, kind: &str, region: RegionId, cost_s: f64, text: String, advice: &str) -> Finding {
        let evidence = Evidence { regions: Some(Regions::One(region)), ..Evidence::default() };
        Finding {
            kind: kind.into(),
            text,
            advice: advice.into(),
            cost_s,
            lanes: Vec::new(),
            region: Some(self.region_name(region)),
            evidence,
        }
    }

    fn transfer(&self, transfer: f64) -> Option<Finding> {
        let cost_s = (1.0 - transfer) * self.subject.length_s();
        let (region, _) = self.costliest(Category::Mpi).filter(|_| self.is_notable(cost_s, LEAST_OVERHEAD))?;
        let text = format!(
            "MPI itself is slow, apart from any waiting: with free communication this would take {} ({}) less. Most of it goes to {}.",
            seconds(cost_s),
            share(1.0 - transfer),
            self.region_name(region)
        );
        Some(self.about_region(
            "transfer",
            region,
            cost_s,
            text,
            "Send fewer and larger messages, send less data, or overlap the transfers with computation.",
        ))
    }

    fn overhead(&self, category: Category) -> Option<Finding> {
        let cost_s =
            self.lanes.iter().map(|lane| lane.categories[category as usize]).sum::<f64>() / self.lanes.len() as f64;
        let (region, _) = self.costliest(category).filter(|_| self.is_notable(cost_s, LEAST_OVERHEAD))?;
        let (kind, activity, advice) = match category {
            Category::Tracer => (
                "tracer",
                "in the tracer itself, which distorts the trace",
                "Record again with a larger buffer, or filter out short functions.",
            ),
            _ => (
                "threading",
                "waiting for each other or managing threads",
                "Hold locks for less time, even out the work between barriers, or make the parallel parts larger.",
            ),
        };
        let text = format!(
            "Lanes spend {} of their time {activity}, most of it in {}.",
            share(cost_s / self.subject.length_s()),
            self.region_name(region)
        );
        Some(self.about_region(kind, region, cost_s, text, advice))
    }
}

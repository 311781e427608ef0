//! The shortest run that the workers could manage if tasks had no dependencies, moved for free and could be split.

use microlp::{ComparisonOp, LinearExpr, OptimizationDirection, Problem};

/// What one kernel did on one type of worker.
#[derive(Clone, Copy)]
pub(super) struct Load {
    pub worker_type: usize,
    pub tasks: u64,
    pub total_s: f64,
}

pub(super) struct AreaBound {
    pub seconds: f64,
    /// For each kernel and each of its loads, the tasks that belong on that type of worker.
    pub ideal_tasks: Vec<Vec<f64>>,
}

/// `workers` counts them by type. A kernel may go only to the types on which it was seen. None if the solver fails.
pub(super) fn area_bound(kernels: &[Vec<Load>], workers: &[u64]) -> Option<AreaBound> {
    let tasks_of = |loads: &[Load]| loads.iter().map(|load| load.tasks).sum::<u64>() as f64;
    // The solver's tolerances are absolute, so times are given in a unit that puts the answer near 1.
    let total_s: f64 = kernels.iter().flatten().map(|load| load.total_s).sum();
    let unit_s = if total_s > 0.0 { total_s / workers.iter().sum::<u64>() as f64 } else { 1.0 };

    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let length = problem.add_var(1.0, (0.0, f64::INFINITY));
    // For each type, the time that is bound to it, and that which the shares of the other kernels add.
    let mut times: Vec<_> = workers.iter().map(|_| (0.0, LinearExpr::from([(length, -1.0)]))).collect();
    let mut shares = Vec::new();
    for loads in kernels {
        let time_of_all = |load: &Load| {
            tasks_of(loads) * load.total_s / load.tasks as f64 / workers[load.worker_type] as f64 / unit_s
        };
        if let [only] = &loads[..] {
            times[only.worker_type].0 += time_of_all(only);
            shares.push(Vec::new());
            continue;
        }
        let own: Vec<_> = loads.iter().map(|_| problem.add_var(0.0, (0.0, 1.0))).collect();
        problem.add_constraint(own.iter().map(|&share| (share, 1.0)), ComparisonOp::Eq, 1.0);
        loads.iter().zip(&own).for_each(|(load, &share)| times[load.worker_type].1.add(share, time_of_all(load)));
        shares.push(own);
    }
    for (bound, shared) in times {
        problem.add_constraint(shared, ComparisonOp::Le, -bound);
    }

    let solution = problem.solve().ok()?.into_solution().ok()?;
    let ideal_tasks = kernels.iter().zip(shares).map(|(loads, own)| match own.is_empty() {
        true => vec![tasks_of(loads)],
        false => own.into_iter().map(|share| tasks_of(loads) * solution.var_value(share).max(0.0)).collect(),
    });
    Some(AreaBound { seconds: solution.objective() * unit_s, ideal_tasks: ideal_tasks.collect() })
}

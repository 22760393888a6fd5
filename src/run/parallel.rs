//! Work on many files or items that is spread over the cores.

/// A few elements are not worth a thread.
const FEWEST: usize = 8;

/// Keeps the order. `convert` is given each element's index too.
pub fn map<T: Sync, R: Send>(all: &[T], convert: impl Fn(usize, &T) -> R + Sync) -> Vec<R> {
    let share = if all.len() < FEWEST {
        FEWEST
    } else {
        let cores = std::thread::available_parallelism().map_or(1, Into::into);
        all.len().div_ceil(cores)
    };
    let convert_share = |first: usize| -> Vec<R> {
        let own = all.iter().enumerate().skip(first).take(share);
        own.map(|(index, element)| convert(index, element))
            .collect()
    };
    std::thread::scope(|scope| {
        let mut workers = Vec::new();
        for first in (share..all.len()).step_by(share) {
            workers.push(scope.spawn(move || convert_share(first)));
        }
        let mut converted = convert_share(0);
        for worker in workers {
            let own = worker.join();
            converted.extend(own.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        converted
    })
}

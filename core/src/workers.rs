//! The CPU threads that hash, stage and check.

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// How many small values are worth waking a thread to copy or compare.
pub const SMALL_VALUES_GRAIN: usize = 2048;

/// A pool of threads, which is left asleep for work too small to amortise waking it.
pub struct Workers(ThreadPool);

impl Workers {
    /// Starts `threads` threads, or one for each core if that is 0.
    pub fn new(threads: usize) -> Result<Self, ThreadPoolBuildError> {
        ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(|i| format!("hashgrove-{i}"))
            .build()
            .map(Self)
    }

    /// How many there are.
    pub fn threads(&self) -> usize {
        self.0.current_num_threads()
    }

    /// One piece of `work`, which may split itself among these threads.
    pub fn run<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        let (mut work, mut done) = (Some(work), None);
        self.install(&mut || done = work.take().map(|work| work()));
        done.expect("it has been called")
    }

    /// `work(0)` to `work(count - 1)`, each of which may be long and may split itself further.
    pub fn map<R: Send>(&self, count: usize, work: impl Fn(usize) -> R + Sync) -> Vec<R> {
        if count == 0 {
            return Vec::new();
        }
        self.collect_indices(count, 1, &work)
    }

    /// As [`map`](Self::map), for work so short that a thread should get `grain` of it at a time.
    pub fn map_short<R: Send>(&self, count: usize, grain: usize, work: impl Fn(usize) -> R + Sync) -> Vec<R> {
        if count <= grain {
            return (0..count).map(work).collect();
        }
        self.collect_indices(count, grain, &work)
    }

    /// `work` on each of `values`, with its index, `grain` of them to a thread at a time.
    pub fn map_owned<T: Send, R: Send>(
        &self,
        values: Vec<T>,
        grain: usize,
        work: impl Fn(usize, T) -> R + Sync,
    ) -> Vec<R> {
        let work = |(index, value)| work(index, value);
        if values.len() <= grain {
            return values.into_iter().enumerate().map(work).collect();
        }
        self.collect(values.into_par_iter().enumerate().with_min_len(grain), &work)
    }

    /// The indices below `count` that pass a moment's `test`, ascending.
    pub fn indices_where(&self, count: usize, test: impl Fn(usize) -> bool + Sync) -> Vec<usize> {
        let test: &(dyn Fn(&usize) -> bool + Sync) = &|&index| test(index);
        if count <= SMALL_VALUES_GRAIN {
            return (0..count).filter(test).collect();
        }
        self.run(|| (0..count).into_par_iter().with_min_len(SMALL_VALUES_GRAIN).filter(test).collect())
    }

    /// Sorts `items`, in no particular order where they are equal.
    pub fn sort_by<T: Send>(
        &self,
        items: &mut [T],
        compare: impl Fn(&T, &T) -> std::cmp::Ordering + Send + Sync,
    ) {
        self.run(|| items.par_sort_unstable_by(compare));
    }

    /// Does `work` on one of the threads, while this one does its `own`.
    pub fn beside<W: Send, O>(&self, work: impl FnOnce() -> W + Send, own: impl FnOnce() -> O) -> (W, O) {
        let mut done = None;
        let own = self.0.in_place_scope(|scope| {
            scope.spawn(|_| done = Some(work()));
            own()
        });
        (done.expect("the scope has waited for it"), own)
    }

    /// As [`map`](Self::map), with the number and contents of each row of `table`. The last row may be short.
    pub fn map_rows<T: Send, R: Send>(
        &self,
        table: &mut [T],
        row_length: usize,
        work: impl Fn(usize, &mut [T]) -> R + Sync,
    ) -> Vec<R> {
        self.collect(table.par_chunks_mut(row_length).enumerate().with_min_len(1), &|(index, row)| {
            work(index, row)
        })
    }

    /// Calls `work` with the number and contents of each row of `table`, `grain` rows to a thread at a time.
    /// The last row may be short.
    pub fn for_each_row<T: Send>(
        &self,
        table: &mut [T],
        row_length: usize,
        grain: usize,
        work: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let work = |(index, row)| work(index, row);
        if table.len() <= grain * row_length {
            return table.chunks_mut(row_length).enumerate().for_each(work);
        }
        self.collect(table.par_chunks_mut(row_length).enumerate().with_min_len(grain), &work);
    }
}

/// Rayon's code is large, and is compiled anew for each type of closure. These give it few types.
impl Workers {
    fn install(&self, work: &mut (dyn FnMut() + Send)) {
        self.0.install(work);
    }

    fn collect<I: IndexedParallelIterator, R: Send>(
        &self,
        inputs: I,
        work: &(dyn Fn(I::Item) -> R + Sync),
    ) -> Vec<R> {
        let mut results = Vec::new();
        self.run(|| inputs.map(work).collect_into_vec(&mut results));
        results
    }

    fn collect_indices<R: Send>(
        &self,
        count: usize,
        grain: usize,
        work: &(dyn Fn(usize) -> R + Sync),
    ) -> Vec<R> {
        self.collect((0..count).into_par_iter().with_min_len(grain), work)
    }
}

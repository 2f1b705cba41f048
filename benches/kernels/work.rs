//! Work to time, and the check that a contender's results are quatkern's.

use crate::data::{Joined, Layout, Stored};
use crate::support::{Bench, backends};
use quatkern::{Backend, Kernels};
use std::hint::black_box;

/// An output that can be read: the floats of each element, in quatkern's order.
pub trait Results {
    fn elements(&self) -> Vec<Vec<f32>>;
}

impl<T: Joined> Results for Stored<T> {
    fn elements(&self) -> Vec<Vec<f32>> {
        let mut values = vec![T::default(); self.len];
        Kernels::fastest().copy(&mut values, self.input()).unwrap();
        values.iter().map(floats).collect()
    }
}

pub fn floats<T: bytemuck::Pod>(value: &T) -> Vec<f32> {
    bytemuck::cast_slice(std::slice::from_ref(value)).to_vec()
}

/// One pass over inputs that it owns.
pub trait Work {
    fn run(&mut self);
    fn output(&self) -> &dyn Results;
}

impl<Out: Results, Pass: FnMut(&mut Out)> Work for (Out, Pass) {
    fn run(&mut self) {
        self.1(black_box(&mut self.0));
    }

    fn output(&self) -> &dyn Results {
        &self.0
    }
}

pub fn work<Out: Results + 'static>(
    out: Out,
    pass: impl FnMut(&mut Out) + 'static,
) -> Box<dyn Work> {
    Box::new((out, pass))
}

/// Prepares work on that many elements.
pub type Prepare<'a> = &'a dyn Fn(usize) -> Box<dyn Work>;

pub fn time(bench: &mut Bench, operation: &str, contender: &str, count: usize, prepare: Prepare) {
    bench.case(operation, contender, count, || {
        let mut work = prepare(count);
        move || work.run()
    });
}

/// An operation of quatkern, through its Rust interface.
pub struct Row {
    name: &'static str,
    layouts: &'static [Layout],
    prepare: Box<dyn Fn(Kernels, Layout, usize) -> Box<dyn Work>>,
}

impl Row {
    /// `layouts` are those that it is timed in besides blocks.
    pub fn new(
        name: &'static str,
        layouts: &'static [Layout],
        prepare: impl Fn(Kernels, Layout, usize) -> Box<dyn Work> + 'static,
    ) -> Self {
        Self { name, layouts, prepare: Box::new(prepare) }
    }

    /// Each back end on blocks, then the fastest on the other layouts.
    pub fn time(&self, bench: &mut Bench, count: usize) {
        let on_blocks = backends().map(|(name, kernels)| (name, kernels, Layout::Blocks));
        let others = self.layouts.iter().map(|&layout| (layout.name(), Kernels::fastest(), layout));
        let narrower = ("fastest8", Kernels::new(Backend::Fastest8), Layout::Blocks);
        for (contender, kernels, layout) in on_blocks.into_iter().chain([narrower]).chain(others) {
            time(bench, self.name, contender, count, &|count| {
                (self.prepare)(kernels, layout, count)
            });
        }
    }
}

/// Times other ways to do what the rows do.
pub struct Race<'a> {
    pub bench: &'a mut Bench,
    pub rows: &'a [Row],
}

/// Room for the peers' approximations, and far below any difference of convention. The inputs are
/// random, so none is on a singularity, such as opposite vectors, where a peer gives NaN.
const TOLERANCE: f32 = 1e-4;
const MOST_CHECKED: usize = 512;

impl Race<'_> {
    /// Times a contender, once its results are seen to be those of the row named `operation`.
    pub fn case(&mut self, operation: &str, contender: &str, count: usize, prepare: Prepare) {
        let row = self.rows.iter().find(|row| row.name == operation).expect("a row of that name");
        time(self.bench, operation, contender, count, &|count| {
            let checked = count.min(MOST_CHECKED);
            let both =
                [(row.prepare)(Kernels::fastest(), Layout::Blocks, checked), prepare(checked)];
            let [ours, theirs] = both.map(|mut work| {
                work.run();
                work.output().elements()
            });
            assert_eq!(ours.len(), theirs.len(), "{operation}/{contender}");
            for (index, (ours, theirs)) in ours.iter().zip(&theirs).enumerate() {
                assert!(
                    agree(ours, theirs),
                    "{operation}/{contender}: element {index} is {theirs:?}, not {ours:?}"
                );
            }
            prepare(count)
        });
    }
}

/// Four floats are a rotation, which may have either sign.
fn agree(ours: &[f32], theirs: &[f32]) -> bool {
    let bound = TOLERANCE * ours.iter().fold(1f32, |most, x| most.max(x.abs()));
    let near = |sign: f32| ours.iter().zip(theirs).all(|(a, b)| (a - sign * b).abs() <= bound);
    ours.len() == theirs.len() && (near(1.0) || (ours.len() == 4 && near(-1.0)))
}

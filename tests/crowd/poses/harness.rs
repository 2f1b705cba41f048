//! Runs every row of the table over back ends, layouts and shapes. Each call is also checked for
//! writes outside its outputs, and for allocations.

use super::arguments::{Argument, Element, Extent, Kind, Shape};
use super::memory::{Memory, Placement, placements};
use super::table::{Context, Operation, operations};
use crate::fixtures::*;
use crate::support::{DISTINCT_BACKENDS, allocations, is_brief};
use quatkern::ffi::*;
use std::ptr::null_mut;

const JOINTS: [usize; 6] = [1, 7, 8, 9, 31, 67];
const CHARACTERS: [usize; 3] = [1, 3, 9];
/// Characters and joints: nobody, whole groups of eight, and more than two groups.
const OTHER_SHAPES: [(usize, usize); 3] = [(0, 7), (8, 16), (17, 7)];
/// Too slow to try in every layout.
const LARGE_SHAPES: [(usize, usize); 2] = [(8, 22), (19, 64)];

/// The elements of each argument.
type Values = Vec<Vec<Element>>;

/// An operation with its inputs.
#[derive(Clone)]
struct Case<'a> {
    operation: &'a Operation,
    shape: Shape,
    skeleton: Skeleton,
    inputs: Values,
}

impl std::fmt::Display for Case<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {:?}", self.operation.name, self.shape)
    }
}

impl<'a> Case<'a> {
    fn draw(operation: &'a Operation, shape: Shape) -> Self {
        let mut random = Random((shape.characters * 1000 + shape.joints) as u64);
        let skeleton = random_skeleton(&mut random, shape.joints);
        let values = |&Argument(kind, extent)| {
            let (rows, columns) = extent.size(shape);
            (0..rows * columns).map(|_| kind.draw(&mut random)).collect()
        };
        Self { operation, shape, skeleton, inputs: operation.inputs.iter().map(values).collect() }
    }

    /// The outputs, then the inputs.
    fn lay_out(&self, mut placement: impl FnMut() -> Placement) -> Vec<Memory> {
        let mut outputs = vec![Vec::new(); self.operation.outputs.len()];
        if self.operation.updates_first_input {
            outputs[0].clone_from(&self.inputs[0]);
        }
        let arguments = self.operation.outputs.iter().chain(&self.operation.inputs);
        let filled = arguments.zip(outputs.iter().chain(&self.inputs));
        filled.map(|(&a, values)| Memory::new(a, self.shape, values, &mut placement)).collect()
    }

    fn call(&self, backend: u32, arguments: &[&Memory]) -> Values {
        let (Shape { characters, joints }, handle) = (self.shape, Handle::new(&self.skeleton));
        // Full of NaNs, which would show if anything were read before it was written.
        let mut scratch = vec![0xffu8; qk_scratch_size(joints, self.operation.layers)];
        let (scratch_size, scratch) = (scratch.len(), scratch.as_mut_ptr().cast());
        let (rig, skeleton) = (&self.skeleton, handle.0.cast_const());
        let context = Context { backend, characters, joints, rig, skeleton, scratch, scratch_size };
        let allocated = allocations::during(|| {
            assert_eq!((self.operation.call)(&context, arguments), QK_OK, "{self}");
        });
        assert_eq!(allocated, 0, "{self} allocated");
        let outputs = &arguments[..self.operation.outputs.len()];
        assert!(outputs.iter().all(|output| output.guards_are_intact()), "{self} wrote outside");
        outputs.iter().map(|output| output.values()).collect()
    }

    fn run_in(&self, backend: u32, placement: impl FnMut() -> Placement) -> Values {
        self.call(backend, &self.lay_out(placement).iter().collect::<Vec<_>>())
    }

    fn run(&self, backend: u32) -> Values {
        self.run_in(backend, || Placement::Slice)
    }

    fn share_of(&self, character: usize, arguments: &[Argument], values: &Values) -> Values {
        let share = |(Argument(_, extent), values): (&Argument, &Vec<Element>)| {
            values[extent.range(character, self.shape.joints)].to_vec()
        };
        arguments.iter().zip(values).map(share).collect()
    }

    fn inputs_of(&self, character: usize) -> Values {
        self.share_of(character, &self.operation.inputs, &self.inputs)
    }

    fn outputs_of(&self, character: usize, results: &Values) -> Values {
        self.share_of(character, &self.operation.outputs, results)
    }
}

/// A skeleton for the C interface.
struct Handle(*mut qk_skeleton);

impl Handle {
    fn new(skeleton: &Skeleton) -> Self {
        let joints = skeleton.joint_count();
        let parent = |joint| skeleton.parent(joint).map_or(QK_NO_PARENT, |parent| parent as i32);
        let rest = |j| Element(bytemuck::cast_slice(&[skeleton.rest().get(j).unwrap()]).to_vec());
        let (parents, rest): (Vec<_>, Vec<_>) = (0..joints).map(|j| (parent(j), rest(j))).unzip();
        let (pose, shape) =
            (Argument(Kind::Transform, Extent::Joints), Shape { characters: 1, joints });
        let (rest, mut handle) =
            (&Memory::new(pose, shape, &rest, &mut || Placement::Slice), null_mut());
        // SAFETY: there is a parent and a transform for each joint.
        let status = unsafe {
            qk_skeleton_create(joints, &mut handle, parents.as_ptr(), rest.into(), null_mut())
        };
        assert_eq!(status, QK_OK);
        Self(handle)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and owned by this.
        unsafe { qk_skeleton_destroy(self.0) }
    }
}

fn for_every_case(more_shapes: &[(usize, usize)], mut check: impl FnMut(&Case<'_>)) {
    let shapes = CHARACTERS.into_iter().flat_map(|rows| JOINTS.map(|joints| (rows, joints)));
    let operations = operations();
    // An emulator gets every seventh shape.
    let step = if is_brief() { 7 } else { 1 };
    for (characters, joints) in
        shapes.chain(OTHER_SHAPES).chain(more_shapes.iter().copied()).step_by(step)
    {
        for operation in operations.iter().filter(|operation| joints >= operation.least_joints) {
            check(&Case::draw(operation, Shape { characters, joints }));
        }
    }
}

fn floats(values: &Values) -> Vec<f32> {
    values.iter().flatten().flat_map(|element| &element.0).copied().collect()
}

fn same_bits(a: &Values, b: &Values) -> bool {
    bits(&floats(a)) == bits(&floats(b))
}

fn is_double(placement: Placement) -> bool {
    use crate::buffers::Layout::{DoubleBlocks, Doubles};
    matches!(placement, Placement::Apart(Doubles | DoubleBlocks))
}

/// `--nocapture` shows the share of its bound that each operation uses.
#[test]
fn every_operation_keeps_its_bound_with_identical_bits() {
    let mut table = std::collections::BTreeMap::new();
    for_every_case(&LARGE_SHAPES, |case| {
        let (fastest, scalar) = (case.run(QK_FASTEST), case.run(QK_SCALAR));
        for backend in [QK_REPRODUCIBLE, QK_SIMD4, QK_SIMD8] {
            assert!(same_bits(&case.run(backend), &scalar), "{case}: {backend} has other bits");
        }
        for character in 0..case.shape.characters {
            for results in [&fastest, &scalar] {
                let (inputs, outputs) =
                    (case.inputs_of(character), case.outputs_of(character, results));
                let share = (case.operation.judge)(&case.skeleton, &inputs, &outputs);
                let worst =
                    table.entry(case.operation.name.clone()).or_insert((0.0, String::new()));
                if share > worst.0 || share.is_nan() {
                    *worst = (share, format!("{:?}, character {character}", case.shape));
                }
            }
        }
    });
    table.iter().for_each(|(name, (share, case))| println!("{name}: {share:.2} at {case}"));
    table.retain(|_, (share, _)| *share > 1.0 || share.is_nan());
    assert!(table.is_empty(), "beyond their bounds: {table:#?}");
}

/// Positions that come in and go out as doubles are computed as doubles, so a call has two results.
#[test]
fn layout_changes_no_bit_but_for_doubles() {
    let (mut random, placements) = (Random(1), placements());
    let floats: Vec<_> = placements.iter().copied().filter(|&own| !is_double(own)).collect();
    for_every_case(&[], |case| {
        for backend in DISTINCT_BACKENDS {
            let doubles = Placement::Apart(crate::buffers::Layout::Doubles);
            let expected = [case.run(backend), case.run_in(backend, || doubles)];
            for character in 0..case.shape.characters {
                let (inputs, outputs) =
                    (case.inputs_of(character), case.outputs_of(character, &expected[1]));
                assert!(
                    (case.operation.judge)(&case.skeleton, &inputs, &outputs) <= 1.0,
                    "{case} {backend}"
                );
            }
            for &placement in &placements {
                let found = case.run_in(backend, || placement);
                assert!(
                    same_bits(&found, &expected[usize::from(is_double(placement))]),
                    "{case} {backend} {placement:?}"
                );
            }
            let mixed = case.run_in(backend, || floats[random.below(floats.len())]);
            assert!(same_bits(&mixed, &expected[0]), "{case} {backend} mixed");
            let mixed = case.run_in(backend, || placements[random.below(placements.len())]);
            let [found, narrow, wide] =
                [&mixed, &expected[0], &expected[1]].map(|all| all.iter().flatten());
            let mut elements = found.zip(narrow.zip(wide));
            let is_either = elements
                .all(|(found, (a, b))| [a, b].iter().any(|one| bits(&one.0) == bits(&found.0)));
            assert!(is_either, "{case} {backend} mixed with doubles");
        }
    });
}

#[test]
fn the_crowd_changes_no_bit_of_a_character() {
    for_every_case(&[], |case| {
        for backend in DISTINCT_BACKENDS {
            let (together, shape) = (case.run(backend), Shape { characters: 1, ..case.shape });
            for character in 0..case.shape.characters {
                let alone = Case { shape, inputs: case.inputs_of(character), ..case.clone() };
                let expected = case.outputs_of(character, &together);
                assert!(same_bits(&alone.run(backend), &expected), "{case} {backend} {character}");
            }
        }
    });
}

#[test]
fn each_input_can_be_any_output_of_its_type() {
    use crate::buffers::Layout::{Blocks, Doubles, FieldOfBlocks};
    let [blocks, fields, doubles] = [Blocks, FieldOfBlocks, Doubles].map(Placement::Apart);
    for_every_case(&[], |case| {
        let Operation { outputs, inputs, .. } = case.operation;
        let pairs = (0..outputs.len()).flat_map(|o| (0..inputs.len()).map(move |i| (o, i)));
        let pairs: Vec<_> =
            pairs.filter(|&(output, input)| outputs[output] == inputs[input]).collect();
        for backend in DISTINCT_BACKENDS {
            let expected =
                [Placement::Slice, doubles].map(|placement| case.run_in(backend, || placement));
            for &(output, input) in &pairs {
                for placement in [Placement::Slice, blocks, fields, doubles] {
                    let expected = &expected[usize::from(is_double(placement))];
                    let memory = case.lay_out(|| placement);
                    let mut arguments: Vec<_> = memory.iter().collect();
                    arguments[output] = arguments[outputs.len() + input];
                    assert!(
                        same_bits(&case.call(backend, &arguments), expected),
                        "{case} {backend} {placement:?}: input {input} as output {output}"
                    );
                }
            }
        }
    });
}

#[test]
fn a_nan_spoils_its_own_character_alone() {
    for_every_case(&[], |case| {
        let Shape { characters, joints } = case.shape;
        let inputs = case.operation.inputs.iter().enumerate();
        let own =
            inputs.filter(|(_, Argument(_, extent))| characters > 0 && *extent != Extent::Joints);
        let places: Vec<_> =
            own.flat_map(|(i, a)| a.0.starts().map(move |c| (i, a.1, c))).collect();
        for backend in DISTINCT_BACKENDS {
            let clean = case.run(backend);
            for &(input, extent, component) in &places {
                let (mut spoiled, victim) =
                    (case.clone(), (input + component + joints) % characters);
                for element in &mut spoiled.inputs[input][extent.range(victim, joints)] {
                    element.0[component] = f32::NAN;
                }
                let results = spoiled.run(backend);
                for character in 0..characters {
                    let found = case.outputs_of(character, &results);
                    let right = if character == victim {
                        floats(&found).iter().any(|x| x.is_nan())
                    } else {
                        same_bits(&found, &case.outputs_of(character, &clean))
                    };
                    assert!(
                        right,
                        "{case} {backend}: input {input}.{component} of {victim}, in {character}"
                    );
                }
            }
        }
    });
}

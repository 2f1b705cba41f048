//! Runs every row of the table over back ends, layouts and lengths.

use crate::buffers::{Buffer, LAYOUTS, Layout};
use crate::support::random::Random;
use crate::support::{DISTINCT_BACKENDS, allocations, bits, long_run};
use crate::table::{Element, Operation, operations};
use quatkern::ffi::*;

/// Both sides of each lane, block and tile boundary.
const LENGTHS: [usize; 26] = [
    0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 24, 31, 33, 47, 63, 64, 65, 127, 128, 129, 136, 256,
    263,
];
const LONGEST: usize = 263;

/// The inputs of each element.
type Cases = Vec<Vec<Element>>;
/// All floats of each output.
type Results = Vec<Vec<f32>>;

fn draw(operation: &Operation, count: usize, seed: u64) -> Cases {
    let mut random = Random(seed);
    let case = |_| {
        operation.inputs.iter().fold(Vec::new(), |mut earlier, domain| {
            earlier.push(domain.draw(&mut random, &earlier));
            earlier
        })
    };
    (0..count).map(case).collect()
}

/// The outputs, then the inputs, each in the layout that `layout` gives for its place.
fn buffers(
    operation: &Operation,
    cases: &[Vec<Element>],
    mut layout: impl FnMut(usize) -> Layout,
) -> Vec<Buffer> {
    let mut buffers = Vec::new();
    for &components in &operation.outputs {
        buffers.push(Buffer::new(layout(buffers.len()), components, cases.len()));
    }
    for (i, domain) in operation.inputs.iter().enumerate() {
        let buffer = Buffer::new(layout(buffers.len()), domain.components(), cases.len());
        buffers.push(buffer.filled(cases.iter().map(|case| case[i].floats())));
    }
    buffers
}

fn call(operation: &Operation, backend: u32, buffers: &[&Buffer]) -> Results {
    let allocated = allocations::during(|| {
        assert_eq!((operation.call)(backend, buffers[0].len, buffers), QK_OK, "{}", operation.name);
    });
    assert_eq!(allocated, 0, "{} allocated", operation.name);
    let outputs = &buffers[..operation.outputs.len()];
    assert!(
        outputs.iter().all(|output| output.guards_are_intact()),
        "{} wrote outside",
        operation.name
    );
    outputs.iter().map(|output| output.values()).collect()
}

fn run(
    operation: &Operation,
    backend: u32,
    cases: &[Vec<Element>],
    layout: impl FnMut(usize) -> Layout,
) -> Results {
    call(operation, backend, &buffers(operation, cases, layout).iter().collect::<Vec<_>>())
}

fn outputs_of(operation: &Operation, results: &Results, index: usize) -> Vec<Element> {
    let outputs = operation.outputs.iter().zip(results);
    outputs
        .map(|(&components, values)| Element::new(&values[index * components..][..components]))
        .collect()
}

/// Whether `found` has the bits of the start of `expected`.
fn matches(found: &Results, expected: &Results) -> bool {
    found
        .iter()
        .zip(expected)
        .all(|(found, expected)| bits(found) == bits(&expected[..found.len()]))
}

/// The results that a layout may give. Positions that come in and go out as doubles are computed
/// as doubles, so those calls have a second.
fn expected_bits(operation: &Operation, backend: u32, cases: &[Vec<Element>]) -> Vec<Results> {
    let has_positions = ["qk_catmull_rom_vectors", "qk_hermite_vectors"]
        .iter()
        .any(|spline| operation.name.starts_with(spline));
    let layouts = &[Layout::Arrays, Layout::Doubles][..1 + usize::from(has_positions)];
    layouts.iter().map(|&layout| run(operation, backend, cases, |_| layout)).collect()
}

/// Which of those is for arguments that all have one layout.
fn for_layout(expected: &[Results], layout: Layout) -> &Results {
    let doubles = matches!(layout, Layout::Doubles | Layout::DoubleBlocks);
    &expected[if doubles { expected.len() - 1 } else { 0 }]
}

/// The largest share of its bound that any back end uses, and the case that does.
fn worst_case(operation: &Operation, samples: usize) -> (f64, String) {
    let mut worst = (0.0, String::new());
    for seed in 0..samples.div_ceil(4096) as u64 {
        let cases = draw(operation, long_run(4096), seed);
        let buffers = buffers(operation, &cases, |_| Layout::Arrays);
        let run = |backend| call(operation, backend, &buffers.iter().collect::<Vec<_>>());
        let (fastest, scalar) = (run(QK_FASTEST16), run(QK_SCALAR));
        // Calls of up to eight elements run on the narrower one, so their bits must agree.
        assert!(matches(&run(QK_FASTEST8), &fastest), "{}: the widths differ", operation.name);
        for backend in [QK_REPRODUCIBLE, QK_SIMD4, QK_SIMD8] {
            assert!(
                matches(&run(backend), &scalar),
                "{}: back end {backend} has other bits",
                operation.name
            );
        }
        for (index, inputs) in cases.iter().enumerate() {
            for results in [&fastest, &scalar] {
                let outputs = outputs_of(operation, results, index);
                let share = (operation.judge)(inputs, &outputs);
                if share > worst.0 || share.is_nan() {
                    worst = (share, format!("{inputs:?} gave {outputs:?}"));
                }
            }
        }
    }
    worst
}

/// `QUATKERN_SAMPLES` raises the number of samples, and `--nocapture` shows the table.
#[test]
fn every_operation_keeps_its_bound_with_identical_bits() {
    let samples = std::env::var("QUATKERN_SAMPLES").map_or(8192, |count| count.parse().unwrap());
    let (mut failures, mut table) = (Vec::new(), std::collections::BTreeMap::new());
    for operation in operations() {
        let (share, case) = worst_case(&operation, samples);
        let most = table.entry(operation.export().to_owned()).or_insert(share);
        *most = share.max(*most);
        if share > 1.0 || share.is_nan() {
            failures.push(format!("{} is at {share:.3} of its bound: {case}", operation.name));
        }
    }
    println!("| operation | share of its bound |\n| --- | --- |");
    table.iter().for_each(|(export, share)| println!("| `{}` | {share:.2} |", &export[3..]));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Options do not change the loop, so one row per export and shape of output is enough.
fn one_row_per_export() -> Vec<Operation> {
    let mut seen = std::collections::HashSet::new();
    let export = |row: &Operation| (row.export().to_owned(), row.outputs.clone());
    operations().into_iter().filter(|row| seen.insert(export(row))).collect()
}

#[test]
fn layout_and_length_change_no_bit() {
    let mut random = Random(1);
    for operation in one_row_per_export() {
        let cases = draw(&operation, LONGEST, 2);
        for backend in DISTINCT_BACKENDS {
            let expected = expected_bits(&operation, backend, &cases);
            for len in LENGTHS {
                for layout in LAYOUTS {
                    let found = run(&operation, backend, &cases[..len], |_| layout);
                    assert!(
                        matches(&found, for_layout(&expected, layout)),
                        "{} {backend} {layout:?} {len}",
                        operation.name
                    );
                }
                let mixed = run(&operation, backend, &cases[..len], |_| {
                    LAYOUTS[random.below(LAYOUTS.len())]
                });
                assert!(
                    expected.iter().any(|bits| matches(&mixed, bits)),
                    "{} {backend} mixed {len}",
                    operation.name
                );
            }
        }
    }
}

#[test]
fn neighbours_and_position_change_no_bit() {
    for operation in operations() {
        let cases = draw(&operation, 40, 3);
        for backend in DISTINCT_BACKENDS {
            let together = run(&operation, backend, &cases, |_| Layout::Blocks);
            for (index, case) in cases.iter().enumerate() {
                let alone = run(&operation, backend, &vec![case.clone(); 16], |_| Layout::Blocks);
                let expected = outputs_of(&operation, &together, index)
                    .iter()
                    .map(|e| e.floats().repeat(16))
                    .collect();
                assert!(matches(&alone, &expected), "{} {backend} {case:?}", operation.name);
            }
        }
    }
}

#[test]
fn each_input_can_be_any_output_or_one_for_all() {
    for operation in one_row_per_export() {
        let first_input = operation.outputs.len();
        // Whole groups take a path of their own.
        for ((input, domain), count) in
            operation.inputs.iter().enumerate().flat_map(|input| [(input, 139), (input, 16)])
        {
            let mut cases = draw(&operation, count, 4);
            let mut shared = cases.clone();
            shared.iter_mut().for_each(|case| case[input] = cases[0][input]);
            cases.reverse();
            for backend in DISTINCT_BACKENDS {
                let expected =
                    [&cases, &shared].map(|cases| expected_bits(&operation, backend, cases));
                for layout in [Layout::Blocks, Layout::Packed, Layout::Field, Layout::Doubles] {
                    let label = format!("{} {backend} {layout:?} input {input}", operation.name);
                    let one = |place| {
                        if place == first_input + input { Layout::OneForAll } else { layout }
                    };
                    assert!(
                        matches(
                            &run(&operation, backend, &shared, one),
                            for_layout(&expected[1], layout)
                        ),
                        "{label} shared"
                    );
                    let fits = |&output: &usize| operation.outputs[output] == domain.components();
                    for output in (0..first_input).filter(fits) {
                        let buffers = buffers(&operation, &cases, |_| layout);
                        let mut arguments: Vec<_> = buffers.iter().collect();
                        arguments[output] = arguments[first_input + input];
                        assert!(
                            matches(
                                &call(&operation, backend, &arguments),
                                for_layout(&expected[0], layout)
                            ),
                            "{label} as output {output}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn a_value_that_is_not_finite_spoils_its_own_element_alone() {
    let mut failures = std::collections::BTreeMap::new();
    for operation in operations() {
        let clean = draw(&operation, 11, 5);
        for backend in DISTINCT_BACKENDS {
            let expected = run(&operation, backend, &clean, |_| Layout::Arrays);
            for (input, domain) in operation.inputs.iter().enumerate() {
                // Only the upper triangle of a symmetric matrix is read.
                let read =
                    (0..domain.components()).filter(|c| domain.components() < 16 || c % 4 <= c / 4);
                for (component, poison) in
                    read.flat_map(|c| [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].map(|p| (c, p)))
                {
                    let (mut cases, victim) = (clean.clone(), (component + input) % clean.len());
                    cases[victim][input].0[component] = poison;
                    let results = run(&operation, backend, &cases, |_| Layout::Arrays);
                    for (index, case) in cases.iter().enumerate() {
                        let found = outputs_of(&operation, &results, index);
                        let finite = |out: &Element| out.floats().iter().all(|x| x.is_finite());
                        let right = if index == victim {
                            !found.iter().any(finite)
                        } else {
                            found == outputs_of(&operation, &expected, index)
                        };
                        if !right {
                            let label = format!("{} input {input} {poison}", operation.name);
                            let example = format!("back end {backend}: {case:?} gave {found:?}");
                            failures.entry(label).or_insert(example);
                        }
                    }
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

/// Sets the control register for the length of `work`, and gives its status flags afterwards.
#[cfg(target_arch = "x86_64")]
fn with_control_bits(set: u32, work: impl FnOnce()) -> u32 {
    let (mut before, mut after) = (0u32, 0u32);
    // SAFETY: this only changes how this thread treats subnormal numbers, and puts that back.
    unsafe {
        std::arch::asm!("stmxcsr [{}]", in(reg) &mut before);
        std::arch::asm!("ldmxcsr [{}]", in(reg) &(before & !0x3f | set));
        work();
        std::arch::asm!("stmxcsr [{}]", in(reg) &mut after);
        std::arch::asm!("ldmxcsr [{}]", in(reg) &before);
    }
    assert_eq!(after & !0x3f, before & !0x3f | set, "the floating-point mode was changed");
    after & 0x3f
}

#[cfg(target_arch = "x86_64")]
#[test]
fn bounds_hold_with_flush_to_zero() {
    const FLUSH_RESULTS_AND_INPUTS: u32 = 0x8040;
    for operation in operations() {
        with_control_bits(FLUSH_RESULTS_AND_INPUTS, || {
            let (share, case) = worst_case(&operation, 1);
            assert!(share <= 1.0, "{} is at {share} of its bound: {case}", operation.name);
        });
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn ordinary_input_makes_nothing_subnormal() {
    const SUBNORMAL_OPERAND_OR_RESULT: u32 = 0x12;
    let ordinary = |case: &Vec<Element>| {
        case.iter().flat_map(Element::floats).all(|x| *x == 0.0 || (1e-7..1e6).contains(&x.abs()))
    };
    let mut offenders = Vec::new();
    for operation in operations() {
        let cases: Cases = draw(&operation, 2048, 6).into_iter().filter(ordinary).collect();
        let buffers = buffers(&operation, &cases, |_| Layout::Arrays);
        let arguments: Vec<_> = buffers.iter().collect();
        for backend in [QK_FASTEST16, QK_FASTEST8, QK_SIMD4] {
            let flags = with_control_bits(0, || {
                assert_eq!((operation.call)(backend, cases.len(), &arguments), QK_OK)
            });
            if flags & SUBNORMAL_OPERAND_OR_RESULT != 0 {
                offenders.push((operation.name.clone(), backend));
            }
        }
    }
    assert!(offenders.is_empty(), "{offenders:?}");
}

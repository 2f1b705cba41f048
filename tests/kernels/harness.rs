//! Runs every row of the table over precisions, back ends, layouts and lengths.

use crate::buffers::{Buffer, LAYOUTS, Layout};
use crate::support::random::Random;
use crate::support::{DISTINCT_BACKENDS, allocations, double_bits, long_run};
use crate::table::{Element, Operation, PRECISIONS, Precision, operations};
use quatkern::ffi::*;

/// Both sides of each lane, block and tile boundary.
const LENGTHS: [usize; 26] = [
    0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 24, 31, 33, 47, 63, 64, 65, 127, 128, 129, 136, 256,
    263,
];
const LONGEST: usize = 263;

/// The inputs of each element.
type Cases = Vec<Vec<Element>>;
/// All numbers of each output.
type Results = Vec<Vec<f64>>;

/// A row of the table, in one precision.
struct Row {
    operation: Operation,
    precision: Precision,
    name: String,
}

fn rows() -> impl Iterator<Item = Row> {
    PRECISIONS.into_iter().flat_map(|precision| {
        operations().into_iter().map(move |operation| Row {
            name: format!("{} in {precision:?}", operation.name),
            operation,
            precision,
        })
    })
}

/// The layouts that hold the row's precision.
fn layouts(row: &Row) -> Vec<Layout> {
    let suits =
        |layout: &Layout| row.precision == Precision::Doubles || !layout.is_always_doubles();
    LAYOUTS.into_iter().filter(suits).collect()
}

fn draw(row: &Row, count: usize, seed: u64) -> Cases {
    let mut random = Random(seed);
    let case = |_| {
        row.operation.inputs.iter().fold(Vec::new(), |mut earlier, domain| {
            earlier.push(domain.draw(&mut random, &earlier, row.precision));
            earlier
        })
    };
    (0..count).map(case).collect()
}

/// The outputs, then the inputs, each in the layout that `layout` gives for its place.
fn buffers(
    row: &Row,
    cases: &[Vec<Element>],
    mut layout: impl FnMut(usize) -> Layout,
) -> Vec<Buffer> {
    buffers_of(row, cases, |place| (layout(place), row.precision))
}

fn buffers_of(
    row: &Row,
    cases: &[Vec<Element>],
    mut storage: impl FnMut(usize) -> (Layout, Precision),
) -> Vec<Buffer> {
    let mut buffer = |place: usize, components: usize| {
        let (layout, precision) = storage(place);
        Buffer::with_precision(layout, precision == Precision::Doubles, components, 1, cases.len())
    };
    let mut buffers = Vec::new();
    for &components in &row.operation.outputs {
        buffers.push(buffer(buffers.len(), components));
    }
    for (i, domain) in row.operation.inputs.iter().enumerate() {
        let values = cases.iter().map(|case| case[i].numbers());
        buffers.push(buffer(buffers.len(), domain.components()).filled_with(values));
    }
    buffers
}

fn call(row: &Row, backend: u32, buffers: &[&Buffer]) -> Results {
    let allocated = allocations::during(|| {
        assert_eq!((row.operation.call)(backend, buffers[0].len, buffers), QK_OK, "{}", row.name);
    });
    assert_eq!(allocated, 0, "{} allocated", row.name);
    let outputs = &buffers[..row.operation.outputs.len()];
    assert!(outputs.iter().all(|output| output.guards_are_intact()), "{} wrote outside", row.name);
    outputs.iter().map(|output| output.doubles()).collect()
}

fn run(
    row: &Row,
    backend: u32,
    cases: &[Vec<Element>],
    layout: impl FnMut(usize) -> Layout,
) -> Results {
    call(row, backend, &buffers(row, cases, layout).iter().collect::<Vec<_>>())
}

fn outputs_of(row: &Row, results: &Results, index: usize) -> Vec<Element> {
    let outputs = row.operation.outputs.iter().zip(results);
    outputs
        .map(|(&components, values)| {
            Element::rounded(&values[index * components..][..components], row.precision)
        })
        .collect()
}

/// Whether `found` has the bits of the start of `expected`.
fn matches(found: &Results, expected: &Results) -> bool {
    found
        .iter()
        .zip(expected)
        .all(|(found, expected)| double_bits(found) == double_bits(&expected[..found.len()]))
}

/// The largest share of its bound that any back end uses, and the case that does.
fn worst_case(row: &Row, samples: usize) -> (f64, String) {
    let mut worst = (0.0, String::new());
    for seed in 0..samples.div_ceil(2048) as u64 {
        let cases = draw(row, long_run(2048), seed);
        let buffers = buffers(row, &cases, |_| Layout::Arrays);
        let run = |backend| call(row, backend, &buffers.iter().collect::<Vec<_>>());
        let (fastest, scalar) = (run(QK_FASTEST16), run(QK_SCALAR));
        // Calls of up to eight elements run on the narrower one, so their bits must agree.
        assert!(matches(&run(QK_FASTEST8), &fastest), "{}: the widths differ", row.name);
        for backend in [QK_REPRODUCIBLE, QK_SIMD4, QK_SIMD8] {
            assert!(
                matches(&run(backend), &scalar),
                "{}: back end {backend} has other bits",
                row.name
            );
        }
        for (index, inputs) in cases.iter().enumerate() {
            for results in [&fastest, &scalar] {
                let outputs = outputs_of(row, results, index);
                let share = (row.operation.judge)(inputs, &outputs);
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
    for row in rows() {
        let (share, case) = worst_case(&row, samples);
        let shares: &mut [f64; 2] = table.entry(row.operation.export().to_owned()).or_default();
        let most = &mut shares[row.precision as usize];
        *most = share.max(*most);
        if share > 1.0 || share.is_nan() {
            failures.push(format!("{} is at {share:.3} of its bound: {case}", row.name));
        }
    }
    println!("| operation | share of its bound in floats | in doubles |\n| --- | --- | --- |");
    for (export, [floats, doubles]) in &table {
        println!("| `{}` | {floats:.2} | {doubles:.2} |", &export[3..]);
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Options do not change the loop, so one row per export and shape of output is enough.
fn one_row_per_export() -> Vec<Row> {
    let mut seen = std::collections::HashSet::new();
    let export = |Row { operation, precision, .. }: &Row| {
        (operation.export().to_owned(), operation.outputs.clone(), *precision as usize)
    };
    rows().filter(|row| seen.insert(export(row))).collect()
}

#[test]
fn layout_and_length_change_no_bit() {
    let mut random = Random(1);
    for row in one_row_per_export() {
        let (cases, layouts) = (draw(&row, LONGEST, 2), layouts(&row));
        for backend in DISTINCT_BACKENDS {
            let expected = run(&row, backend, &cases, |_| Layout::Arrays);
            for len in LENGTHS {
                for &layout in &layouts {
                    let found = run(&row, backend, &cases[..len], |_| layout);
                    assert!(matches(&found, &expected), "{} {backend} {layout:?} {len}", row.name);
                }
                let mixed =
                    run(&row, backend, &cases[..len], |_| layouts[random.below(layouts.len())]);
                assert!(matches(&mixed, &expected), "{} {backend} mixed {len}", row.name);
            }
        }
    }
}

/// The outputs alone choose the precision: one of doubles is enough, and inputs are converted to it.
#[test]
fn a_call_computes_in_doubles_if_any_output_holds_them() {
    let mut random = Random(7);
    for row in one_row_per_export().into_iter().filter(|row| row.precision == Precision::Floats) {
        let (cases, layouts) = (draw(&row, 139, 8), layouts(&row));
        for (backend, _) in DISTINCT_BACKENDS.into_iter().flat_map(|b| (0..4).map(move |i| (b, i)))
        {
            let run = |storage: &[(Layout, Precision)]| {
                let buffers = buffers_of(&row, &cases, |place| storage[place]);
                call(&row, backend, &buffers.iter().collect::<Vec<_>>())
            };
            let mixed = [(); 12]
                .map(|()| (layouts[random.below(layouts.len())], PRECISIONS[random.below(2)]));
            let outputs = mixed[..row.operation.outputs.len()].iter().map(|storage| storage.1);
            let mut expected = run(&[(Layout::Arrays, outputs.clone().max().unwrap()); 12]);
            for (values, precision) in expected.iter_mut().zip(outputs) {
                values.iter_mut().for_each(|x| *x = precision.pick(f64::from(*x as f32), *x));
            }
            assert!(matches(&run(&mixed), &expected), "{} {backend} {mixed:?}", row.name);
        }
    }
}

#[test]
fn neighbours_and_position_change_no_bit() {
    for row in rows() {
        let cases = draw(&row, 40, 3);
        for backend in DISTINCT_BACKENDS {
            let together = run(&row, backend, &cases, |_| Layout::Blocks);
            for (index, case) in cases.iter().enumerate() {
                let alone = run(&row, backend, &vec![case.clone(); 16], |_| Layout::Blocks);
                let expected = outputs_of(&row, &together, index)
                    .iter()
                    .map(|e| e.numbers().repeat(16))
                    .collect();
                assert!(matches(&alone, &expected), "{} {backend} {case:?}", row.name);
            }
        }
    }
}

#[test]
fn each_input_can_be_any_output_or_one_for_all() {
    for row in one_row_per_export() {
        let first_input = row.operation.outputs.len();
        // Whole groups take a path of their own.
        for ((input, domain), count) in
            row.operation.inputs.iter().enumerate().flat_map(|input| [(input, 139), (input, 16)])
        {
            let mut cases = draw(&row, count, 4);
            let mut shared = cases.clone();
            shared.iter_mut().for_each(|case| case[input] = cases[0][input]);
            cases.reverse();
            for backend in DISTINCT_BACKENDS {
                let expected =
                    [&cases, &shared].map(|cases| run(&row, backend, cases, |_| Layout::Arrays));
                for layout in [Layout::Blocks, Layout::Packed, Layout::Field, Layout::OddBlocks] {
                    let label = format!("{} {backend} {layout:?} input {input}", row.name);
                    let one = |place| {
                        if place == first_input + input { Layout::OneForAll } else { layout }
                    };
                    assert!(
                        matches(&run(&row, backend, &shared, one), &expected[1]),
                        "{label} shared"
                    );
                    let fits =
                        |&output: &usize| row.operation.outputs[output] == domain.components();
                    for output in (0..first_input).filter(fits) {
                        let buffers = buffers(&row, &cases, |_| layout);
                        let mut arguments: Vec<_> = buffers.iter().collect();
                        arguments[output] = arguments[first_input + input];
                        assert!(
                            matches(&call(&row, backend, &arguments), &expected[0]),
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
    for row in rows() {
        let clean = draw(&row, 11, 5);
        for backend in DISTINCT_BACKENDS {
            let expected = run(&row, backend, &clean, |_| Layout::Arrays);
            for (input, domain) in row.operation.inputs.iter().enumerate() {
                // Only the upper triangle of a symmetric matrix is read.
                let read =
                    (0..domain.components()).filter(|c| domain.components() < 16 || c % 4 <= c / 4);
                for (component, poison) in
                    read.flat_map(|c| [f64::NAN, f64::INFINITY, f64::NEG_INFINITY].map(|p| (c, p)))
                {
                    let (mut cases, victim) = (clean.clone(), (component + input) % clean.len());
                    cases[victim][input].values[component] = poison;
                    let results = run(&row, backend, &cases, |_| Layout::Arrays);
                    for (index, case) in cases.iter().enumerate() {
                        let found = outputs_of(&row, &results, index);
                        let finite = |out: &Element| out.numbers().iter().all(|x| x.is_finite());
                        let right = if index == victim {
                            !found.iter().any(finite)
                        } else {
                            found == outputs_of(&row, &expected, index)
                        };
                        if !right {
                            let label = format!("{} input {input} {poison}", row.name);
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
    for row in rows() {
        with_control_bits(FLUSH_RESULTS_AND_INPUTS, || {
            let (share, case) = worst_case(&row, row.precision.pick(4096, 1));
            assert!(share <= 1.0, "{} is at {share} of its bound: {case}", row.name);
        });
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn ordinary_input_makes_nothing_subnormal() {
    const SUBNORMAL_OPERAND_OR_RESULT: u32 = 0x12;
    let ordinary = |case: &Vec<Element>| {
        case.iter().flat_map(Element::numbers).all(|x| *x == 0.0 || (1e-7..1e6).contains(&x.abs()))
    };
    let mut offenders = Vec::new();
    for row in rows() {
        let cases: Cases = draw(&row, 2048, 6).into_iter().filter(ordinary).collect();
        let buffers = buffers(&row, &cases, |_| Layout::Arrays);
        let arguments: Vec<_> = buffers.iter().collect();
        for backend in [QK_FASTEST16, QK_FASTEST8, QK_SIMD4] {
            let flags = with_control_bits(0, || {
                assert_eq!((row.operation.call)(backend, cases.len(), &arguments), QK_OK)
            });
            if flags & SUBNORMAL_OPERAND_OR_RESULT != 0 {
                offenders.push((row.name.clone(), backend));
            }
        }
    }
    assert!(offenders.is_empty(), "{offenders:?}");
}

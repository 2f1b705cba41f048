//! A second decoder, written in `f64` from docs/cooking.md alone.

use crate::truth::*;

/// Reads bits, lowest first.
#[derive(Clone, Copy)]
struct Bits<'a>(&'a [u8], usize);

impl Bits<'_> {
    fn unsigned(&mut self, width: usize) -> u64 {
        self.1 += width;
        (self.1 - width..self.1)
            .rev()
            .fold(0, |n, bit| n << 1 | u64::from(self.0[bit / 8] >> (bit % 8) & 1))
    }

    fn signed(&mut self, width: usize) -> i64 {
        let n = self.unsigned(width) as i64;
        if width > 0 && n >> (width - 1) == 1 { n - (1 << width) } else { n }
    }

    fn count(&mut self, width: usize) -> usize {
        self.unsigned(width) as usize
    }

    fn floats(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| f32::from_bits(self.unsigned(32) as u32).into()).collect()
    }

    fn after(self, bytes: usize) -> Self {
        Self(self.0, self.1 + 8 * bytes)
    }
}

struct Row {
    knot_bits: usize,
    /// For each lane: its float among those of the pose, its centre and its step.
    lanes: Vec<(usize, f64, f64)>,
}

/// For each group, 8 floats of each of: 4 for the rotation, 3 for the translation, 3 for the scale.
fn read_records(
    bits: &mut Bits<'_>,
    joints: usize,
    scaled: bool,
) -> (Vec<f64>, Vec<Row>, Vec<bool>) {
    let (mut floats, mut rows, mut turns) = (Vec::new(), Vec::new(), Vec::new());
    for first in (0..joints.div_ceil(8)).map(|group| 80 * group) {
        let (kind, vector_rows, rotations) = (bits.count(8), bits.count(8), bits.floats(48));
        floats.extend(
            [
                &rotations[..32],
                &bits.floats(24),
                &if scaled { bits.floats(24) } else { vec![1.0; 24] },
            ]
            .concat(),
        );
        for _ in 0..vector_rows {
            let (start, lanes) = (first + 32 + 24 * bits.count(8), bits.count(8));
            let (targets, scale) = ([(); 8].map(|()| bits.count(8)), bits.floats(16));
            let lanes = (0..lanes).map(|i| (start + targets[i], scale[i], scale[8 + i])).collect();
            rows.push(Row { knot_bits: 32, lanes });
        }
        for (c, scale) in rotations.chunks(16).enumerate().filter(|_| kind != 0) {
            let lanes = (0..8).map(|i| (first + 8 * c + i, scale[i], scale[8 + i])).collect();
            rows.push(Row { knot_bits: 8 * kind, lanes });
        }
        turns.push(kind != 0);
    }
    (floats, rows, turns)
}

fn read_excess(widths: &mut Bits<'_>, fields: &mut Bits<'_>) -> [i64; 8] {
    let mut row = [0; 8];
    for plane in 0..3 {
        let halves = [(); 8].map(|()| widths.count(4));
        (0..8).for_each(|lane| {
            row[lane] += fields.signed(halves[2 * (lane % 4) + lane / 4]) << (15 * plane)
        });
        if !halves.contains(&15) {
            break;
        }
    }
    row
}

fn read_frame(file: &[u8], frame: usize) -> Vec<Exact> {
    let (joints, mut bits) = (Bits(file, 0).after(16).count(32), Bits(file, 0).after(56));
    let (flags, count, power) = (bits.count(32), bits.count(32), bits.count(32));
    bits = bits.after(16);
    let (mut floats, rows, turns) = read_records(&mut bits, joints, flags & 2 != 0);
    let (length, knot_len) =
        (1 << power, rows.iter().map(|row| row.lanes.len() * row.knot_bits / 8).sum::<usize>());
    let (segments, segment, within) =
        ((count - 1).div_ceil(length), frame / length, frame % length);
    let (mut from, mut to) = (bits.after(segment * knot_len), bits.after((segment + 1) * knot_len));
    let directory = bits.after((segments + 1) * knot_len);
    let mut entry = directory.after(8 * segment);
    let (body, frame_len) = (directory.after(8 * segments + entry.count(32)), entry.count(32));
    let mut fields = body.after(within.saturating_sub(1) * frame_len);
    let mut widths = body.after((count - 1 - segment * length).min(length - 1) * frame_len);
    for row in &rows {
        let excess = if within == 0 { [0; 8] } else { read_excess(&mut widths, &mut fields) };
        for (&(float, centre, step), excess) in row.lanes.iter().zip(excess) {
            let from = from.signed(row.knot_bits);
            let rise = if within == 0 { 0 } else { (to.signed(row.knot_bits) - from) as i32 };
            let n = (from + ((i64::from(rise) * within as i64) >> power) - excess) as i32;
            let is_bits = step == 0.0 && float % 80 >= 32;
            floats[float] = if is_bits {
                f32::from_bits(n as u32).into()
            } else {
                centre + step * f64::from(n)
            };
        }
    }
    let joint = |joint: usize| {
        let float = |c: usize| floats[joint / 8 * 80 + 8 * c + joint % 8];
        let [s, translation, scale] =
            [0, 4, 7].map(|c| DVec3::new(float(c), float(c + 1), float(c + 2)));
        let (v, w) = if turns[joint / 8] { (2.0 * s, 1.0 - s.dot(s)) } else { (s, float(3)) };
        Exact { rotation: DQuat::from_vec4(v.extend(w)).normalize(), translation, scale }
    };
    (0..joints).map(joint).collect()
}

#[test]
fn every_back_end_decodes_what_the_format_says() {
    let (skeleton, mut random) = (body(19), Random(5));
    let take = Take::new(body(19), 21, |frame, joint, local| match joint {
        0 if frame % 9 == 4 => local.translation.y = -1e9,
        2 if frame == 6 => local.rotation = random.rotation(),
        3..8 => local.translation += random.direction(),
        8..=15 => *local = rest(&skeleton, joint),
        17 => local.scale.z += frame as f64,
        _ => (),
    });
    for tolerance in [1e-3, 0.2] {
        let (cooked, _) = take.assert_held(tolerance, 0);
        let frames: Vec<_> =
            (0..21).map(|frame| read_frame(cooked.bytes().unwrap(), frame)).collect();
        for (frame, kernels) in
            (0..20).flat_map(|frame| every_backend().map(|kernels| (frame, kernels)))
        {
            for t in [0.0, 0.25] {
                let got = sample(kernels, &cooked, (frame as f64 + t) / 30.0);
                (0..19).for_each(|j| {
                    assert_close(got[j], frames[frame][j].towards(frames[frame + 1][j], t), 3e-6)
                });
            }
        }
    }
}

/// The tag of each section, and where its contents are.
pub fn sections(file: &[u8]) -> Vec<(usize, std::ops::Range<usize>)> {
    let (mut bits, mut all) = (Bits(file, 0).after(48), Vec::new());
    while bits.1 < 8 * file.len() {
        let (tag, len) = (bits.count(32), bits.count(32));
        all.push((tag, bits.1 / 8..bits.1 / 8 + len));
        bits = bits.after(len);
    }
    all
}

fn section(file: &[u8], tag: usize) -> Bits<'_> {
    Bits(&file[sections(file).into_iter().find(|own| own.0 == tag).unwrap().1], 0)
}

fn read_times(mut bits: Bits<'_>) -> Vec<f64> {
    match (bits.count(32), bits.count(32)) {
        (count, 4) => bits.floats(count),
        (count, _) => (0..count).map(|_| f64::from_bits(bits.unsigned(64))).collect(),
    }
}

#[test]
fn listed_frames_and_kept_tracks_are_where_the_format_says() {
    let file = crate::storing::VERSION_2[0];
    let (clip, times) = (Clip::from_bytes(file).unwrap(), read_times(section(file, 9)));
    assert!(times.iter().copied().eq(crate::key_times::nearly_even(40).into_iter().map(f64::from)));
    assert_eq!(read_times(section(file, 10)), times);
    let got = sample(Kernels::fastest(), &clip, 0.75 * times[7] + 0.25 * times[8]);
    assert_close(got[3], read_frame(file, 7)[3].towards(read_frame(file, 8)[3], 0.25), 3e-6);

    let (start, mut record) = (section(file, 8), section(file, 8));
    assert_eq!([32, 16, 8, 8].map(|width| record.count(width)), [1, 6, 0, 0]);
    assert_eq!(read_times(start.after(record.count(32))), [0.0, 0.567]);
    let values = start.after(record.count(32)).floats(8);
    assert_within(angle(DQuat::from_slice(&values[4..]), rz(50.0)), 1e-6, values);
}

#[test]
fn a_skeletons_signature_is_what_the_format_says() {
    let mix = |n: u32| {
        let m = n.wrapping_mul(0x9e37_79b9);
        (m ^ m >> 15).wrapping_mul(0x85eb_ca6b)
    };
    let (skeleton, mut stored) = (body(10), section(crate::storing::VERSION_2[1], 12));
    let slot = |joint| skeleton.parent(joint).map_or(1, |parent| parent as u32 + 2);
    assert_eq!(stored.count(32) as u32, (0..10).fold(0, |hash, joint| mix(hash ^ slot(joint))));
    for (index, got) in stored.floats(8).into_iter().enumerate() {
        let term = |n: usize| {
            let local = rest(&skeleton, n / 3);
            let offset = if n < 3 { DVec3::ZERO } else { local.translation };
            let weight = f64::from(mix((4 * n + index % 4 + 1) as u32) as i32) / 2f64.powi(31);
            weight * [offset, local.scale][index / 4][n % 3]
        };
        assert_within((got - (0..30).map(term).sum::<f64>()).abs(), 1e-5, index);
    }
}

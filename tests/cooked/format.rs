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

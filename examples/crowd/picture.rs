//! Stick figures on lanes of rolling ground, as an SVG that animates itself.

use crate::motion_data::motion::Joint;
use crate::motion_data::rotation::{Vector, add, rotate};
use quatkern::skeleton::Transform;
use std::f32::consts::TAU;

pub const LANES: usize = 4;
pub const FRAMES: usize = 120;
pub const FRAMES_PER_SECOND: f64 = 30.0;
/// In metres. The ground repeats after it.
pub const WIDTH: f32 = 12.0;
const LANE_SPACING: f32 = 8.0;
const PIXELS_PER_METRE: f64 = 100.0;
/// How far down the picture a metre towards the viewer goes.
const TILT: f64 = 0.28;
const SKY: f64 = 2.35;

/// The z of a lane. The viewer looks along −z.
pub fn lane(index: usize) -> f32 {
    index as f32 * LANE_SPACING
}

/// The height of the ground.
pub fn ground(x: f32, z: f32) -> f32 {
    let along = TAU * x / WIDTH + (z / LANE_SPACING).round();
    0.14 * (2.0 * along).sin() + 0.04 * (5.0 * along).sin()
}

fn point([x, y, z]: Vector) -> String {
    format!("{:.0} {:.0}", x * PIXELS_PER_METRE, (SKY - y + z * TILT) * PIXELS_PER_METRE)
}

struct Figure {
    /// The weight of the second clip.
    mix: f32,
    /// A path per frame.
    frames: Vec<String>,
}

pub struct Picture<'a> {
    joints: &'a [Joint],
    figures: Vec<Figure>,
}

impl<'a> Picture<'a> {
    /// The characters come lane by lane.
    pub fn new(joints: &'a [Joint], mix: &[f32]) -> Self {
        Self {
            joints,
            figures: mix.iter().map(|&mix| Figure { mix, frames: Vec::new() }).collect(),
        }
    }

    /// From every character's joints in world space.
    pub fn add_frame(&mut self, model: &[Transform]) {
        for (figure, pose) in self.figures.iter_mut().zip(model.chunks(self.joints.len())) {
            let position = |joint: usize| pose[joint].translation.to_array().map(f64::from);
            let (mut path, mut pen) = (String::new(), None);
            for (index, joint) in self.joints.iter().enumerate() {
                if pen.is_none() || pen != joint.parent {
                    path += &format!("M{}", point(position(joint.parent.unwrap_or(index))));
                }
                path += &format!("L{}", point(position(index)));
                pen = Some(index);
                if let Some(tip) = joint.end_site {
                    let tip = rotate(pose[index].rotation.to_array().map(f64::from), tip);
                    path += &format!("L{}", point(add(position(index), tip)));
                    pen = None;
                }
            }
            figure.frames.push(path);
        }
    }

    pub fn svg(&self) -> String {
        let width = f64::from(WIDTH) * PIXELS_PER_METRE;
        let height = (SKY + 0.5 + f64::from(lane(LANES - 1)) * TILT) * PIXELS_PER_METRE;
        let mut svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height:.0}' \
             font-family='sans-serif' font-size='15' stroke-linecap='round' stroke-linejoin='round'>\n\
             <title>A crowd that blends two clips, with foot IK</title>\n\
             <rect width='100%' height='100%' fill='#fbfaf7'/>\n"
        );
        for (index, figures) in self.figures.chunks(self.figures.len() / LANES).enumerate() {
            svg += &lane_svg(lane(index), figures[0].mix);
            svg.extend(figures.iter().map(Figure::svg));
        }
        svg + "</svg>\n"
    }
}

fn lane_svg(z: f32, mix: f32) -> String {
    let at = |x: f32, y: f32| point([x, y, z].map(f64::from));
    let steps = (0..=120u8).map(|step| WIDTH * f32::from(step) / 120.0);
    let surface: Vec<_> = steps.map(|x| at(x, ground(x, z))).collect();
    format!(
        "<path d='M{}L{}L{}Z' fill='#d5ddc4'/>\n\
         <text transform='translate({})' fill='#39422c'>{:.0}% A, {:.0}% B</text>\n",
        surface.join("L"),
        at(WIDTH, -0.4),
        at(0.0, -0.4),
        at(0.1, -0.35),
        100.0 * (1.0 - mix),
        100.0 * mix,
    )
}

impl Figure {
    fn svg(&self) -> String {
        let [red, green, blue] =
            [(30.0, 200.0), (90.0, 70.0), (170.0, 30.0)].map(|(a, b)| a + (b - a) * self.mix);
        format!(
            "<path d='{}' fill='none' stroke='rgb({red:.0},{green:.0},{blue:.0})' stroke-width='3'>\
             <animate attributeName='d' dur='{}s' calcMode='discrete' repeatCount='indefinite' \
             values='{}'/></path>\n",
            self.frames.first().map_or("", String::as_str),
            self.frames.len() as f64 / FRAMES_PER_SECOND,
            self.frames.join(";"),
        )
    }
}

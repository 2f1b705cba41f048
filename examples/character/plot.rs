//! A joint's speed as a character stops running, by a cut, a crossfade and a transition.

use crate::controller::Controller;
use crate::model::Character;
use crate::{Result, TRANSITION_SECONDS};
use glam::Vec3;
use plotters::prelude::*;
use quatkern::skeleton::Transform;
use quatkern::{Frame, Kernels, Quat};
use std::path::Path;

const FONT: &str = "sans-serif";
const STEP: f32 = 1.0 / 240.0;
/// The steps before the switch, and after it.
const BEFORE: usize = 36;
const AFTER: usize = 120;

pub struct Switch {
    pub joint: String,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub name: &'static str,
    /// The change of angular velocity over the first step of the switch.
    pub jump: f32,
    speeds: Vec<f32>,
}

/// The rotations of every joint, now and after each step.
fn play(controller: &mut Controller<'_>, steps: usize) -> Result<Vec<Vec<Quat>>> {
    let pose = |step: usize| {
        controller.advance(if step == 0 { 0.0 } else { STEP })?;
        Ok(controller.pose()?.iter().map(|joint: &Transform| joint.rotation).collect())
    };
    (0..=steps).map(pose).collect()
}

impl Switch {
    /// It follows the joint that the cut moves furthest.
    pub fn measure(model: &Character) -> Result<Self> {
        let (kernels, mut running) = (Kernels::fastest(), Controller::new(model));
        running.speed = model.gaits[2].query;
        running.advance(0.15)?;
        let before = play(&mut running, BEFORE)?;
        let stopping = |seconds| {
            let mut controller = running.clone();
            controller.switch_to(0.0, seconds)?;
            play(&mut controller, AFTER)
        };
        let (cut, transition) = (stopping(0.0)?, stopping(TRANSITION_SECONDS)?);
        let mut crossfade = play(&mut running, AFTER)?;
        for (step, (pose, new)) in crossfade.iter_mut().zip(&cut).enumerate() {
            let both = quatkern::QuatsMut::from(pose);
            kernels.slerp(both, both, new, (step as f32 * STEP / TRANSITION_SECONDS).min(1.0))?;
        }

        let spins = |from: &[Quat], to: &[Quat]| -> Result<Vec<Vec3>> {
            let mut spins = vec![[0f32; 3]; from.len()];
            kernels.angular_velocity(&mut spins, from, to, STEP, Frame::World)?;
            Ok(spins.into_iter().map(Vec3::from).collect())
        };
        let jumps = spins(&before[BEFORE], &cut[1])?;
        let joint = (0..jumps.len())
            .max_by(|&a, &b| jumps[a].length().total_cmp(&jumps[b].length()))
            .unwrap_or(0);
        let line = |(name, after): (_, Vec<Vec<Quat>>)| {
            let track: Vec<Quat> =
                before.iter().chain(&after[1..]).map(|pose| pose[joint]).collect();
            let spins = spins(&track[..track.len() - 1], &track[1..])?;
            let jump = spins[BEFORE].distance(spins[BEFORE - 1]);
            Ok(Line { name, jump, speeds: spins.iter().map(|spin| spin.length()).collect() })
        };
        let lines = [("cut", cut), ("crossfade", crossfade), ("transition", transition)];
        Ok(Self {
            joint: model.joints[joint].clone(),
            lines: lines.into_iter().map(line).collect::<Result<_>>()?,
        })
    }

    pub fn draw(&self, path: &Path) -> Result<()> {
        // The cut's spike would flatten the others, so it leaves the chart.
        let top = 1.3
            * self.lines[1..]
                .iter()
                .flat_map(|line| &line.speeds)
                .fold(0.1, |most, speed| speed.max(most));
        let time = |step: usize| (step as f32 - BEFORE as f32) * STEP;
        let page = SVGBackend::new(path, (900, 480)).into_drawing_area();
        page.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&page)
            .caption(format!("The speed of {} from run to idle", self.joint), (FONT, 22))
            .margin(16)
            .x_label_area_size(48)
            .y_label_area_size(64)
            .build_cartesian_2d(time(0)..time(BEFORE + AFTER), -0.02 * top..top)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .label_style((FONT, 16))
            .x_desc(format!("seconds since the switch (the crossfade and the transition take {TRANSITION_SECONDS})"))
            .y_desc("rad/s")
            .draw()?;
        let colours = [RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(0, 114, 178)];
        for (line, colour) in self.lines.iter().zip(colours) {
            let points = line
                .speeds
                .iter()
                .enumerate()
                .map(|(step, speed)| (time(step) + STEP / 2.0, speed.min(top)));
            let style = colour.stroke_width(2);
            chart
                .draw_series(LineSeries::new(points, style))?
                .label(format!("{}: its velocity jumps by {:.1} rad/s", line.name, line.jump))
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperRight)
            .background_style(WHITE)
            .label_font((FONT, 16))
            .draw()?;
        Ok(page.present()?)
    }
}

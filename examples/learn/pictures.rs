//! The three pictures, as SVG text.

use crate::reach::{Limb, place};
use crate::recording::Recording;
use crate::report::Outcome;
use glam::Vec3;
use plotters::coord::Shift;
use plotters::prelude::*;
use quatkern::ik::ChainOptions;
use quatkern::model::{JointModel, JointModels};
use quatkern::skeleton::Poses;
use quatkern::{Grid, GridMut, Kernels, Quat};
use std::f32::consts::TAU;

const DATA: RGBColor = RGBColor(0, 114, 178);
const SAMPLED: RGBColor = RGBColor(230, 159, 0);
const OUTSIDE: RGBColor = RGBColor(213, 94, 0);
const FAINT: RGBColor = RGBColor(175, 175, 175);
const FONT: &str = "sans-serif";

/// The most dots of one kind in a panel.
const DOTS: usize = 1500;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

fn picture(
    title: &str,
    size: (u32, u32),
    draw: impl FnOnce(&Area<'_>) -> Outcome,
) -> Outcome<String> {
    let mut text = String::new();
    let root = SVGBackend::with_string(&mut text, size).into_drawing_area();
    root.fill(&WHITE)?;
    draw(&root.titled(title, (FONT, 22))?)?;
    root.present()?;
    drop(root);
    Ok(text)
}

/// A joint's frames and random samples inside its limit, seen along each of its axes.
pub fn limit(recording: &Recording, joint: usize, model: &JointModel) -> Outcome<String> {
    let (kernels, models) = (Kernels::fastest(), JointModels::new(&[*model])?);
    let stride = recording.joints.len() * recording.frames().div_ceil(DOTS);
    let frames: Vec<Quat> = recording.rotations[joint..].iter().step_by(stride).copied().collect();
    let mut samples = vec![Quat::IDENTITY; DOTS / 3];
    kernels.random_poses(GridMut::new(&mut samples, 1)?, &models, 1, 0)?;
    let mut clouds = Vec::new();
    for (rotations, colour, label) in
        [(samples, SAMPLED, "random samples"), (frames, DATA, "frames")]
    {
        let mut tangents = vec![[0.0f32; 3]; rotations.len()];
        kernels.to_scaled_tangents(
            GridMut::new(&mut tangents, 1)?,
            &models,
            Grid::new(&rotations, 1)?,
        )?;
        clouds.push((tangents, colour, label));
    }

    let degrees = model.deviations.map(|deviation| 2.0 * deviation.to_degrees());
    let on_limit = |axis: usize, share: f32| {
        let [low, high] =
            [model.low_stops, model.high_stops].map(|stops| 2.0 * stops[axis].to_degrees());
        (share * model.radius * degrees[axis]).clamp(low, high)
    };
    let widest = (0..3).map(|axis| on_limit(axis, 1.0).max(-on_limit(axis, -1.0)));
    let edge = 1.1 * widest.fold(1.0, f32::max);
    let title =
        format!("{}: rotations about the mean, and their limit", recording.joints[joint].name);
    picture(&title, (1260, 460), |area| {
        for (panel, (a, b)) in area.split_evenly((1, 3)).iter().zip([(0, 1), (0, 2), (1, 2)]) {
            let mut chart = ChartBuilder::on(panel)
                .margin(12)
                .set_left_and_bottom_label_area_size(50)
                .build_cartesian_2d(-edge..edge, -edge..edge)?;
            let [across, up] = [a, b].map(|axis| format!("axis {}, degrees", axis + 1));
            let whole = |value: &f32| format!("{value:.0}");
            let mut mesh = chart.configure_mesh();
            mesh.max_light_lines(0).x_labels(7).y_labels(7).label_style((FONT, 14));
            mesh.x_label_formatter(&whole)
                .y_label_formatter(&whole)
                .x_desc(across)
                .y_desc(up)
                .draw()?;
            for &(ref tangents, colour, label) in &clouds {
                let dot = |s: &[f32; 3]| {
                    Circle::new((s[a] * degrees[a], s[b] * degrees[b]), 2, colour.mix(0.6).filled())
                };
                chart
                    .draw_series(tangents.iter().map(dot))?
                    .label(label)
                    .legend(move |at| Circle::new(at, 4, colour.filled()));
            }
            let outline = (0..=120).map(|step| (step as f32 / 120.0 * TAU).sin_cos());
            let outline = outline.map(|(sin, cos)| (on_limit(a, cos), on_limit(b, sin)));
            chart.draw_series(LineSeries::new(outline, BLACK.stroke_width(2)))?;
            if a == 1 {
                chart
                    .configure_series_labels()
                    .position(SeriesLabelPosition::UpperRight)
                    .label_font((FONT, 14))
                    .background_style(WHITE)
                    .draw()?;
            }
        }
        Ok(())
    })
}

pub fn error_curve(degrees: &[f32]) -> Outcome<String> {
    picture("What eigenpostures leave unexplained", (720, 460), |area| {
        let mut chart =
            ChartBuilder::on(area)
                .margin(16)
                .set_left_and_bottom_label_area_size(50)
                .build_cartesian_2d(0.0..degrees.len() as f32, 0.0..(1.05 * degrees[0]).max(1.0))?;
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).label_style((FONT, 14)).x_desc("components kept");
        mesh.x_label_formatter(&|count| format!("{count:.0}"));
        mesh.y_desc("root mean square error per joint, degrees").draw()?;
        let curve = LineSeries::new(
            (0u16..).map(f32::from).zip(degrees.iter().copied()),
            DATA.filled().stroke_width(2),
        );
        chart.draw_series(curve.point_size(2))?;
        Ok(())
    })
}

/// The limb reaching for goals all round its base, without limits and with them.
pub fn reach(recording: &Recording, limb: &Limb) -> Outcome<String> {
    const GOALS: usize = 10;
    let (kernels, joints, chain) =
        (Kernels::fastest(), recording.joints.len(), limb.chain.joints());
    let frame = recording.frames() / 2;
    let positions = |pose: &[Quat]| -> Vec<Vec3> {
        let still = Recording {
            transforms: recording.transforms[frame * joints..][..joints].to_vec(),
            rotations: Vec::new(),
            joints: recording.joints.clone(),
        };
        (0..joints).map(|joint| place(&still, pose, 0, joint).1).collect()
    };
    // With the roots upright and unturned, the view is from the figure's side.
    let mut start = recording.rotations[frame * joints..][..joints].to_vec();
    recording.roots().into_iter().for_each(|root| start[root] = Quat::IDENTITY);
    let body = positions(&start);
    let (centre, length) = (
        body[chain[0]],
        chain.windows(2).map(|bone| body[bone[0]].distance(body[bone[1]])).sum::<f32>(),
    );
    let around = |goal: usize| (goal as f32 / GOALS as f32 * TAU + 0.2).sin_cos();
    let goals: Vec<[f32; 3]> = (0..GOALS)
        .map(around)
        .map(|(up, ahead)| (centre + Vec3::new(0.0, up, ahead) * 0.8 * length).into())
        .collect();
    let edge =
        body.iter().map(|joint| joint.distance(centre)).fold(1.1 * length, f32::max).max(1e-6);

    let title = format!(
        "Reaching with {}: a limb outside its limits is orange",
        recording.joints[chain[0]].name
    );
    picture(&title, (1000, 720), |area| {
        let methods = [
            ("without limits", ChainOptions::default()),
            ("within the learned limits", (&limb.models).into()),
        ];
        for (panel, (caption, options)) in area.split_evenly((1, 2)).iter().zip(methods) {
            let (mut solved, mut inside) = (start.repeat(GOALS), vec![0.0f32; GOALS * joints]);
            let out = GridMut::new(&mut solved, joints)?;
            let poses = Poses {
                rotations: out.into(),
                ..Poses::shared(&recording.transforms[frame * joints..][..joints])
            };
            kernels.solve_chain(out, None, None, &limb.chain, poses, (&goals).into(), &options)?;
            kernels.within_limits(GridMut::new(&mut inside, joints)?, &limb.models, out.into())?;

            let panel = panel.titled(caption, (FONT, 18))?;
            let (width, height) = panel.dim_in_pixel();
            let scale =
                (height as f32 / (1.1 * (edge + length))).min(width as f32 / (2.2 * length));
            let pixel = |point: Vec3| {
                let at = (point - centre) * scale;
                ((width as f32 / 2.0 + at.z) as i32, (1.1 * length * scale - at.y) as i32)
            };
            for (joint, parent) in recording
                .joints
                .iter()
                .enumerate()
                .filter_map(|(j, joint)| Some((j, joint.parent?)))
            {
                if !std::iter::successors(Some(parent), |&j| recording.joints[j].parent)
                    .any(|j| j == chain[0])
                {
                    panel.draw(&PathElement::new(
                        [pixel(body[parent]), pixel(body[joint])],
                        FAINT.stroke_width(4),
                    ))?;
                }
            }
            for ((pose, inside), &goal) in
                solved.chunks(joints).zip(inside.chunks(joints)).zip(&goals)
            {
                let colour =
                    if chain.iter().all(|&joint| inside[joint] == 1.0) { DATA } else { OUTSIDE };
                let (points, goal) = (positions(pose), pixel(goal.into()));
                let limb: Vec<_> = chain.iter().map(|&joint| pixel(points[joint])).collect();
                panel.draw(&PathElement::new([limb[limb.len() - 1], goal], FAINT))?;
                panel.draw(&PathElement::new(limb.clone(), colour.stroke_width(3)))?;
                limb.into_iter()
                    .try_for_each(|joint| panel.draw(&Circle::new(joint, 3, colour.filled())))?;
                panel.draw(&Circle::new(goal, 7, BLACK.stroke_width(2)))?;
            }
        }
        Ok(())
    })
}

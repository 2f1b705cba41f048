//! The pictures.

use plotters::coord::Shift;
use plotters::prelude::*;
use quatkern::{
    AverageMethod, Frame, Interpolation, Kernels, Quat, ResampleOptions, SplineForm, Vec3,
};
use std::error::Error;
use std::ops::Range;
use std::path::{Path, PathBuf};

type Drawn = Result<(), Box<dyn Error>>;
type Panel<'a> = DrawingArea<SVGBackend<'a>, Shift>;

const INK: RGBColor = RGBColor(0, 114, 178);
const ACCENT: RGBColor = RGBColor(213, 94, 0);
const FONT: &str = "sans-serif";
const SAMPLES: usize = 240;

const METHODS: [(&str, AverageMethod); 10] = [
    ("N-lerp", AverageMethod::Nlerp),
    ("N-lerp, w ≥ 0", AverageMethod::NlerpPositive),
    ("F-lerp", AverageMethod::Flerp),
    ("linear", AverageMethod::Linear),
    ("logarithmic", AverageMethod::Logarithmic),
    ("slime", AverageMethod::Slime),
    ("eigenvector", AverageMethod::Eigenvector),
    ("sasquatch", AverageMethod::Sasquatch),
    ("C-lerp", AverageMethod::Circular),
    ("SC-lerp", AverageMethod::SmoothedCircular),
];

pub fn draw_all(folder: &Path) -> Result<[PathBuf; 4], Box<dyn Error>> {
    let paths =
        ["averages-angle.svg", "averages-weight.svg", "averages-tie.svg", "spline-velocity.svg"]
            .map(|name| folder.join(name));
    let title =
        "Average of turns by 40° (weight 0.6) and θ (weight 0.4) about one axis. Jumps are orange.";
    sweep(&paths[0], title, "θ", -90.0..450.0, |theta| {
        // Wrapping the angle flips the quaternion's sign, as converting from angles does.
        (vec![40.0, theta.rem_euclid(360.0)], vec![0.6, 0.4])
    })?;
    let title =
        "Average of turns by 0°, 120° and 220° with weights 0.6 − w, w and 0.4. Jumps are orange.";
    sweep(&paths[1], title, "w", 0.0..0.6, |w| (vec![0.0, 120.0, 220.0], vec![0.6 - w, w, 0.4]))?;
    let title = "Average of turns by 0° and 179.99° with weights 1 − w and w. Jumps are orange.";
    sweep(&paths[2], title, "w", 0.0..1.0, |w| (vec![0.0, 179.99], vec![1.0 - w, w]))?;
    velocities(&paths[3])?;
    Ok(paths)
}

fn samples(range: &Range<f64>) -> Vec<f64> {
    (0..SAMPLES)
        .map(|i| range.start + (range.end - range.start) * (i as f64 + 0.5) / SAMPLES as f64)
        .collect()
}

fn page<'a>(path: &'a Path, title: &str, height: u32) -> Result<Panel<'a>, Box<dyn Error>> {
    let root = SVGBackend::new(path, (1100, height)).into_drawing_area();
    root.fill(&WHITE)?;
    Ok(root.titled(title, (FONT, 20))?)
}

/// Draws a curve, with each step larger than `jump` marked as one.
fn panel(
    area: &Panel,
    title: &str,
    labels: [&str; 2],
    ranges: [Range<f64>; 2],
    curve: &[(f64, f64)],
    jump: f64,
) -> Drawn {
    let [x, y] = ranges;
    let mut chart = ChartBuilder::on(area)
        .caption(title, (FONT, 17))
        .margin(8)
        .x_label_area_size(36)
        .y_label_area_size(48)
        .build_cartesian_2d(x, y)?;
    let short = |value: &f64| format!("{}", (value * 100.0).round() / 100.0);
    let mut mesh = chart.configure_mesh();
    mesh.x_labels(5).y_labels(5).max_light_lines(0).label_style((FONT, 13));
    mesh.x_label_formatter(&short)
        .y_label_formatter(&short)
        .x_desc(labels[0])
        .y_desc(labels[1])
        .draw()?;
    let jumps = |a: &(f64, f64), b: &(f64, f64)| (b.1 - a.1).abs() > jump;
    for piece in curve.chunk_by(|a, b| !jumps(a, b)) {
        chart.draw_series(LineSeries::new(piece.iter().copied(), INK.stroke_width(2)))?;
    }
    for pair in curve.windows(2).filter(|pair| jumps(&pair[0], &pair[1])) {
        // An angle that only wraps around the chart has not jumped.
        if (pair[1].1 - pair[0].1).abs() < 360.0 - jump {
            chart.draw_series(LineSeries::new(pair.iter().copied(), ACCENT.stroke_width(2)))?;
        }
    }
    Ok(())
}

/// `set` gives the angles and the weights at each point of the sweep.
fn sweep(
    path: &Path,
    title: &str,
    label: &str,
    range: Range<f64>,
    set: impl Fn(f64) -> (Vec<f64>, Vec<f64>),
) -> Drawn {
    let page = page(path, title, 480)?;
    for (area, (name, method)) in page.split_evenly((2, 5)).iter().zip(METHODS) {
        let mut curve = Vec::new();
        for x in samples(&range) {
            let (angles, weights) = set(x);
            let about_z = |degrees: &f64| crate::mocap::rotation::about(2, degrees.to_radians());
            let rotations: Vec<_> = angles.iter().map(about_z).collect();
            let mean = Kernels::fastest().average(&rotations, &weights, &method.into())?.rotation;
            curve.push((x, 2.0 * f64::from(mean.z / mean.w).atan().to_degrees()));
        }
        panel(area, name, [label, "average, °"], [range.clone(), -180.0..180.0], &curve, 20.0)?;
    }
    Ok(page.present()?)
}

/// The true angular velocity of each curve, from differences of its values.
fn velocities(path: &Path) -> Drawn {
    let page = page(
        path,
        "Angular velocity about y through six keys, from differences of each curve. Jumps are orange.",
        330,
    )?;
    let kernels = Kernels::fastest();
    let turns = [
        [0.0f32, 0.0, 0.0],
        [1.1, 0.3, 0.0],
        [1.0, 1.3, 0.6],
        [-0.1, 1.0, 1.3],
        [-0.6, -0.2, 0.9],
        [0.2, -0.7, 0.0],
    ];
    let (mut keys, key_times) = ([Quat::IDENTITY; 6], [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
    kernels.from_rotation_vector(&mut keys, turns)?;
    let times = samples(&(0.0..5.0));
    let curves = [
        ("slerp", Interpolation::Linear, SplineForm::Exact),
        ("Catmull-Rom, exact", Interpolation::CatmullRom, SplineForm::Exact),
        ("Catmull-Rom, Holden", Interpolation::CatmullRom, SplineForm::Holden),
        ("squad", Interpolation::Squad, SplineForm::Exact),
    ];
    for (area, (name, interpolation, form)) in page.split_evenly((1, 4)).iter().zip(curves) {
        let mut options = ResampleOptions::from(interpolation);
        options.form = form;
        const HALF_STEP: f64 = 0.002;
        let [mut before, mut after] = [[Quat::IDENTITY; SAMPLES]; 2];
        for (values, shift) in [(&mut before, -HALF_STEP), (&mut after, HALF_STEP)] {
            let shifted: Vec<_> = times.iter().map(|time| time + shift).collect();
            kernels.resample(values, None, key_times, keys, &shifted, &options)?;
        }
        let mut spin = [Vec3::ZERO; SAMPLES];
        kernels.angular_velocity(&mut spin, before, after, 2.0 * HALF_STEP as f32, Frame::World)?;
        let curve: Vec<_> = times.iter().zip(spin).map(|(&time, v)| (time, v.y.into())).collect();
        panel(area, name, ["time", "rad per key"], [0.0..5.0, -2.0..2.0], &curve, 0.1)?;
    }
    Ok(page.present()?)
}

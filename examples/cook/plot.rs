//! Size against tolerance.

use crate::Result;
use crate::source::Source;
use plotters::prelude::*;
use quatkern::clip::{Clip, CookOptions};
use std::path::Path;

const FONT: &str = "sans-serif";
/// Okabe and Ito's, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// A line for each of the largest clips, from a tenth of `tolerance` to a hundred times it.
pub fn sizes(
    path: &Path,
    source: &Source,
    [tolerance, skin_distance]: [f32; 2],
    options: &CookOptions<'_>,
) -> Result<()> {
    let tolerances = (-3..=6).map(|third| tolerance * 10f32.powf(third as f32 / 3.0));
    let mut clips: Vec<_> = source.clips.iter().collect();
    clips.sort_by_key(|(_, clip)| std::cmp::Reverse(clip.size()));
    clips.truncate(COLOURS.len());
    let line = |clip: &Clip| -> Vec<(f64, f64)> {
        let point = |tolerance: f32| {
            let cooked = clip.cook(&source.skeleton, tolerance, skin_distance, options);
            // A tolerance that cannot be met has no point.
            cooked.ok().map(|(_, info)| (tolerance.into(), info.bytes as f64 / 1000.0))
        };
        tolerances.clone().filter_map(point).collect()
    };
    let lines: Vec<_> = clips.iter().map(|(name, clip)| (name, line(clip))).collect();
    let top = 1.15 * lines.iter().flat_map(|line| &line.1).fold(0.1, |most, at| at.1.max(most));

    let page = SVGBackend::new(path, (900, 540)).into_drawing_area();
    page.fill(&WHITE)?;
    let which = match source.clips.len() {
        all if all > lines.len() => format!(", for the largest {} of {all} clips", lines.len()),
        _ => String::new(),
    };
    let asked = f64::from(tolerance);
    let mut chart = ChartBuilder::on(&page)
        .caption(format!("Cooked size at a skin distance of {skin_distance}{which}"), (FONT, 22))
        .margin(16)
        .x_label_area_size(48)
        .y_label_area_size(64)
        .build_cartesian_2d((asked / 12.0..asked * 120.0).log_scale(), 0.0..top)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style((FONT, 16))
        .x_label_formatter(&|&tolerance| (tolerance as f32).to_string())
        .y_label_formatter(&|&size| (size as f32).to_string())
        .x_desc(format!("tolerance, in the file's units (the grey line is {tolerance})"))
        .y_desc("kB")
        .draw()?;
    let grey = RGBColor(130, 130, 130).stroke_width(2);
    chart.draw_series(LineSeries::new([(asked, 0.0), (asked, top)], grey))?;
    for ((name, points), colour) in lines.into_iter().zip(COLOURS) {
        let style = colour.stroke_width(2);
        chart
            .draw_series(LineSeries::new(points, style.filled()).point_size(3))?
            .label(name)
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

//! A chart of size against tolerance.

use super::demands::Demands;
use anyhow::Result;
use plotters::prelude::*;
use quatkern::clip::Clip;
use quatkern_tool::body::Body;
use quatkern_tool::import::Model;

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

/// The largest clips, as many as there are colours.
#[derive(Default)]
pub struct Plot {
    clips: Vec<Plotted>,
    offered: usize,
}

struct Plotted {
    name: String,
    source: Clip,
    demands: Demands,
}

impl Plotted {
    /// Kilobytes against tolerance, from a tenth of the clip's own to a hundred times it. A
    /// tolerance that cannot be met has no point.
    fn points(&self, rig: (&Model, &Body)) -> Vec<(f64, f64)> {
        let point = |third: i8| {
            let mut demands = self.demands.clone();
            demands.tolerance *= 10f32.powf(f32::from(third) / 3.0);
            let (_, info) = demands.cook(rig, &self.source, &|_| ()).ok()?;
            Some((demands.tolerance.into(), info.bytes as f64 / 1000.0))
        };
        (-3..=6).filter_map(point).collect()
    }
}

impl Plot {
    /// Keeps an uncooked clip if it is among the largest.
    pub fn offer(&mut self, name: &str, source: Clip, demands: Demands) {
        self.clips.push(Plotted { name: name.to_owned(), source, demands });
        self.clips.sort_by_key(|own| std::cmp::Reverse(own.source.size()));
        self.clips.truncate(COLOURS.len());
        self.offered += 1;
    }

    /// The chart, as SVG.
    pub fn draw(&self, rig: (&Model, &Body)) -> Result<String> {
        let bar = crate::output::progress(self.clips.len()).with_message("sizes.svg");
        let lines: Vec<_> =
            bar.wrap_iter(self.clips.iter()).map(|own| (&own.name, own.points(rig))).collect();
        let top = 1.15 * lines.iter().flat_map(|line| &line.1).fold(0.1, |most, at| at.1.max(most));

        let mut svg = String::new();
        let page = SVGBackend::with_string(&mut svg, (900, 540)).into_drawing_area();
        page.fill(&WHITE)?;
        let which = match self.offered {
            all if all > lines.len() => format!(", for the largest {} of {all} clips", lines.len()),
            _ => String::new(),
        };
        let tolerances = || self.clips.iter().map(|own| f64::from(own.demands.tolerance));
        let [finest, coarsest] =
            [f64::min, f64::max].map(|pick| tolerances().reduce(pick).unwrap_or(1.0));
        let mut chart = ChartBuilder::on(&page)
            .caption(format!("Cooked size{which}"), (FONT, 22))
            .margin(16)
            .x_label_area_size(48)
            .y_label_area_size(64)
            .build_cartesian_2d((finest / 12.0..coarsest * 120.0).log_scale(), 0.0..top)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .label_style((FONT, 16))
            .x_label_formatter(&|&tolerance| (tolerance as f32).to_string())
            .y_label_formatter(&|&size| (size as f32).to_string())
            .x_desc("tolerance, in the rig's units (grey lines show those that were used)")
            .y_desc("kB")
            .draw()?;
        let grey = RGBColor(130, 130, 130).stroke_width(2);
        for used in tolerances() {
            chart.draw_series(LineSeries::new([(used, 0.0), (used, top)], grey))?;
        }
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
        page.present()?;
        drop((chart, page));
        Ok(svg)
    }
}

/// The plot of docs/logs.md. It is saved if `QUATKERN_PLOTS` names a folder.
pub fn plot(
    seconds: &[f64],
    keys: &[[f64; 4]],
    angles: &[[f64; 3]],
    bridged: std::ops::Range<usize>,
) -> Result<(), Box<dyn std::error::Error>> {
    use plotters::prelude::*;
    use quatkern::{EulerOrder, Frame, Kernels};
    const FONT: &str = "sans-serif";
    let curves = [
        ("yaw", RGBColor(0, 114, 178)),
        ("pitch", RGBColor(213, 94, 0)),
        ("roll", RGBColor(0, 158, 115)),
    ];

    let (mut logged, mut svg) = (vec![[0.0f64; 3]; keys.len()], String::new());
    Kernels::reproducible().to_euler(&mut logged, keys, EulerOrder::Zyx, Frame::Body)?;
    {
        let page = SVGBackend::with_string(&mut svg, (1000, 520)).into_drawing_area();
        page.fill(&WHITE)?;
        let title =
            "The log through to_euler (pale), and the result. The gyroscope bridges the grey.";
        let mut chart = ChartBuilder::on(&page)
            .caption(title, (FONT, 22))
            .margin(16)
            .x_label_area_size(48)
            .y_label_area_size(64)
            .build_cartesian_2d(0.0..6.0, -200.0..360.0)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .label_style((FONT, 16))
            .y_label_formatter(&|degrees| format!("{degrees:.0}"))
            .x_desc("seconds")
            .y_desc("degrees")
            .draw()?;
        let time = |key: usize| key as f64 / 100.0;
        let corners = [(time(bridged.start), -200.0), (time(bridged.end), 360.0)];
        chart.draw_series([Rectangle::new(corners, BLACK.mix(0.08).filled())])?;
        for (axis, (name, colour)) in curves.into_iter().enumerate() {
            let raw: Vec<_> =
                seconds.iter().zip(&logged).map(|(&t, a)| (t, a[axis].to_degrees())).collect();
            for piece in raw.chunk_by(|a, b| b.0 - a.0 < 0.1) {
                chart.draw_series(LineSeries::new(
                    piece.to_vec(),
                    colour.mix(0.35).stroke_width(2),
                ))?;
            }
            let style = colour.stroke_width(2);
            let result =
                angles.iter().enumerate().map(|(key, a)| (time(key), a[axis].to_degrees()));
            chart
                .draw_series(LineSeries::new(result, style))?
                .label(name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .background_style(WHITE)
            .label_font((FONT, 16))
            .draw()?;
        page.present()?;
    }
    if let Some(folder) = std::env::var_os("QUATKERN_PLOTS") {
        std::fs::write(std::path::Path::new(&folder).join("log.svg"), svg)?;
    }
    Ok(())
}

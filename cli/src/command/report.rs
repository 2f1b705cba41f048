//! A command's result, which is printed as text or as JSON.

use serde::{Serialize, Serializer};
use serde_json::Value;
use std::io::{self, Write};

/// A column is padded to at most this width, so that one long name does not widen every row.
const WIDEST_COLUMN: usize = 48;

/// Named values and lists, in the order in which they are shown.
#[derive(Default)]
pub struct Report(Vec<(&'static str, Field)>);

#[derive(Serialize)]
#[serde(untagged)]
enum Field {
    Value(Value),
    /// Rows that all have the same values.
    Table(Vec<Report>),
    /// Whole reports.
    Sections(Vec<Report>),
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, field)| (name, field)))
    }
}

impl Report {
    pub fn with(self, name: &'static str, value: impl Into<Value>) -> Self {
        self.with_field(name, Field::Value(value.into()))
    }

    /// A float is given by its own shortest digits, and not by those of the double that equals it.
    pub fn with_float(self, name: &'static str, value: f32) -> Self {
        self.with(name, value.to_string().parse::<f64>().ok())
    }

    pub fn with_table(self, name: &'static str, rows: impl IntoIterator<Item = Self>) -> Self {
        self.with_field(name, Field::Table(rows.into_iter().collect()))
    }

    pub fn with_sections(self, name: &'static str, sections: Vec<Self>) -> Self {
        self.with_field(name, Field::Sections(sections))
    }

    fn with_field(mut self, name: &'static str, field: Field) -> Self {
        self.0.push((name, field));
        self
    }

    /// Values that are absent and tables that are empty are left out.
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        for (name, field) in &self.0 {
            match field {
                Field::Value(Value::Null) => {}
                Field::Value(value) => writeln!(out, "{}: {}", label(name), text(value))?,
                Field::Table(rows) if rows.is_empty() => {}
                Field::Table(rows) => {
                    writeln!(out, "{} ({}):", label(name), rows.len())?;
                    write_table(out, rows)?;
                }
                Field::Sections(sections) => {
                    for (index, section) in sections.iter().enumerate() {
                        out.write_all(if index > 0 { b"\n" } else { b"" })?;
                        section.write_text(out)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn values(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().filter_map(|(name, field)| match field {
            Field::Value(value) => Some((*name, value)),
            _ => None,
        })
    }
}

/// Columns that have no values are left out.
fn write_table(out: &mut dyn Write, rows: &[Report]) -> io::Result<()> {
    let mut columns: Vec<_> = rows[0].values().map(|(name, _)| vec![label(name)]).collect();
    for row in rows {
        columns
            .iter_mut()
            .zip(row.values())
            .for_each(|(cells, (_, value))| cells.push(text(value)));
    }
    columns.retain(|cells| cells[1..].iter().any(|cell| !cell.is_empty()));
    let width = |cells: &Vec<String>| cells.iter().map(|cell| cell.chars().count()).max();
    let widths: Vec<_> = columns.iter().filter_map(width).map(|w| w.min(WIDEST_COLUMN)).collect();
    for line in 0..=rows.len() {
        let cells =
            columns.iter().zip(&widths).map(|(cells, &width)| format!("  {:width$}", cells[line]));
        writeln!(out, "{}", cells.collect::<String>().trim_end())?;
    }
    Ok(())
}

fn label(name: &str) -> String {
    name.replace('_', " ")
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(is_so) => (if *is_so { "yes" } else { "no" }).to_owned(),
        Value::String(text) => printable(text),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        _ => match value.as_f64().filter(|_| value.is_f64()) {
            Some(number) => significant(number, 4).to_string(),
            None => value.to_string(),
        },
    }
}

/// A number rounded to this many significant digits.
pub fn significant(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
}

/// Text with its control characters escaped, so that a name from a file cannot steer a terminal.
pub fn printable(text: &str) -> String {
    let shown = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(shown).collect()
}

//! Numbers and names that the user gives, on the command line or in a settings file.

use quatkern_tool::import::Model;
use serde::Deserialize;
use std::str::FromStr;
use unicode_normalization::UnicodeNormalization;

/// A length or a rate.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Positive(pub f32);

/// A time.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(pub f64);

impl TryFrom<f64> for Positive {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let narrow = Some(number as f32).filter(|own| *own > 0.0 && own.is_finite());
        narrow.map(Self).ok_or(format!("expected a positive number, but found {number}"))
    }
}

impl TryFrom<f64> for Seconds {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let finite = Some(number).filter(|own| own.is_finite());
        finite.map(Self).ok_or(format!("expected a number of seconds, but found {number}"))
    }
}

fn number(text: &str) -> Result<f64, String> {
    text.trim().parse().map_err(|_| "expected a number such as 0.25, with no unit".to_owned())
}

impl FromStr for Positive {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        number(text)?.try_into()
    }
}

impl FromStr for Seconds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        number(text)?.try_into()
    }
}

/// A name in the form in which names are compared. An accent may be part of its letter or follow
/// it, as it does in the file names of macOS, and the two look the same.
pub fn comparable(name: &str) -> String {
    name.nfc().collect()
}

/// The joint that has this name, however its accents are written.
pub fn find_joint(model: &Model, name: &str) -> Option<usize> {
    let wanted = comparable(name);
    model
        .find_joint(name)
        .or_else(|| model.joints.iter().position(|own| comparable(&own.name) == wanted))
}

/// Some names for a message, which stays short however many there are.
pub fn listed<T: std::fmt::Debug>(names: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 20;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(MOST).map(|name| format!("{name:?}")).collect();
    match names.count() {
        0 if shown.is_empty() => "none".to_owned(),
        0 => shown.join(", "),
        more => format!("{}, and {more} more", shown.join(", ")),
    }
}

//! How each clip is cooked, from flags and from a TOML file.

use crate::values::{Positive, Seconds};
use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;
use quatkern_tool::import::file;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;

const LARGEST_FILE: usize = 16 << 20;

/// What is not set here comes from the next source of settings, or else has its default.
#[derive(Clone, Default, clap::Args, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[command(next_help_heading = "Settings of each clip")]
pub struct Settings {
    /// The largest error allowed, in the rig's units [default: about 1/18,000 of the body's size]
    #[arg(long, value_name = "LENGTH")]
    pub tolerance: Option<Positive>,
    /// How far from each joint the error is measured [default: as far as the mesh reaches, or else
    /// about 1/60 of the body's size]
    #[arg(long, value_name = "LENGTH")]
    pub skin_distance: Option<Positive>,
    /// The most frames a second that keys are resampled to [default: 1000]
    #[arg(long, value_name = "HERTZ")]
    pub max_rate: Option<Positive>,
    /// Cut off what comes before this time
    #[arg(long, value_name = "SECONDS")]
    pub start: Option<Seconds>,
    /// Cut off what comes after this time
    #[arg(long, value_name = "SECONDS")]
    pub end: Option<Seconds>,
    /// Loop, instead of stopping at the end
    #[arg(long = "loop", num_args = 0, default_missing_value = "true")]
    #[serde(rename = "loop")]
    pub loops: Option<bool>,
    /// Loop, and make the last pose repeat the first
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub close_loop: Option<bool>,
    /// What to take out of the pose and give to the character [default: none]
    #[arg(long, value_name = "KIND")]
    pub root_motion: Option<RootMotion>,
    /// The joint that root motion is taken from [default: a root bone that moves, or else the lowest
    /// joint that carries the whole body, which is usually the hips]
    #[arg(long, value_name = "NAME")]
    pub root_joint: Option<String>,
    /// What the root joint's turning is measured from [default: rest for BVH and for a clip that
    /// starts turned by over 60 degrees, and otherwise first-frame]
    #[arg(long)]
    pub heading: Option<Heading>,
    /// With ground root motion, the character also rises and falls, as on stairs
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub vertical_travel: Option<bool>,
    /// With ground root motion, end on the first heading, so that a loop does not veer [default: on
    /// for a loop that turns by less than 10 degrees]
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub close_heading: Option<bool>,
    /// Store differences for an additive layer, from `rest`, `first-frame` or a clip of this name
    #[arg(long, value_name = "REFERENCE")]
    pub additive: Option<String>,
    /// The time of the reference pose in that clip [default: its start]
    #[arg(long, value_name = "SECONDS")]
    pub additive_time: Option<Seconds>,
    /// The frame of the layer that will add the differences [default: body]
    #[arg(long, value_name = "FRAME")]
    pub additive_frame: Option<AdditiveFrame>,
    /// Add a marker, at a time before any trimming. It may be repeated
    #[arg(long = "marker", value_name = "NAME=SECONDS")]
    pub markers: Option<Vec<NamedMarker>>,
    /// Add a marker, named after the foot's joint, wherever a foot lands
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub footfalls: Option<bool>,
    /// The joints whose footfalls are marked [default: the two that `inspect` shows]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub feet: Option<Vec<String>>,
    /// Also write a copy with left and right exchanged, as NAME_mirrored
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub mirror: Option<bool>,
    /// The animation that a clip of a new name is made from.
    #[arg(skip)]
    pub from: Option<String>,
    /// Whether to leave the clip out.
    #[arg(skip)]
    pub skip: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RootMotion {
    /// The pose keeps all its motion
    None,
    /// Travel over the ground, and turning about the up axis
    Ground,
    /// All of the root joint's rotation and translation
    Full,
}

#[derive(Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Heading {
    /// The pose in which the rig stands, which is its bind pose if it has a skin
    Rest,
    /// The start of the clip
    FirstFrame,
    /// The axes of model space
    Absolute,
    /// The character does not turn, and the pose keeps every turn
    None,
}

#[derive(Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AdditiveFrame {
    /// Each joint's own frame
    Body,
    /// The frame of each joint's parent
    World,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedMarker {
    pub name: String,
    pub time: Seconds,
}

impl FromStr for NamedMarker {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, time) = text.rsplit_once('=').ok_or("expected NAME=SECONDS, such as hit=0.4")?;
        Ok(Self { name: name.to_owned(), time: time.parse()? })
    }
}

impl Settings {
    /// These settings, with those of `fallback` wherever these have none.
    pub fn or(&self, fallback: &Self) -> Self {
        macro_rules! merged {
            ($($field:ident)*) => { Self { $($field: self.$field.clone().or(fallback.$field.clone())),* } };
        }
        merged!(
            tolerance skin_distance max_rate start end loops close_loop root_motion root_joint heading
            vertical_travel close_heading additive additive_time additive_frame markers footfalls feet
            mirror from skip
        )
    }

    /// Closing a loop implies looping, unless looping is turned off.
    pub fn loops(&self) -> bool {
        self.loops.or(self.close_loop).unwrap_or(false)
    }

    /// Naming the feet implies marking their footfalls, unless that is turned off.
    pub fn marks_footfalls(&self) -> bool {
        self.footfalls.unwrap_or(self.feet.is_some())
    }
}

/// A settings file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SettingsFile {
    pub defaults: Settings,
    pub clips: BTreeMap<String, Settings>,
    /// For a joint of the rig, the joint of the other files that it follows.
    pub joints: BTreeMap<String, String>,
}

impl SettingsFile {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = file::load(path, LARGEST_FILE)?;
        let text = file::text(&bytes);
        let settings: Self = toml::from_str(&text).map_err(|error| {
            let before = text.get(..error.span().unwrap_or_default().start).unwrap_or_default();
            anyhow!(
                "{}: line {}: {}",
                path.display(),
                before.matches('\n').count() + 1,
                error.message().replace("expected f64", "expected a number")
            )
        })?;
        ensure!(
            settings.defaults.from.is_none(),
            "{}: `from` is for one clip, and not for [defaults]",
            path.display()
        );
        Ok(settings)
    }
}

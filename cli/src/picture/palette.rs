//! The colours of a GIF: a ramp of shades for each colour of the meshes, and one for the ground.

use crate::import::Surface;
use glam::Vec3;

const SHADES: u8 = 16;
/// Further colours are drawn as the nearest of these.
const MOST_COLOURS: usize = 256 / SHADES as usize - 1;
/// The linear colour of a mesh that has a texture or no material.
const PLAIN: [f32; 3] = [0.87, 0.23, 0.02];
/// This much light is added to each colour, so that black has shades too.
const SHEEN: f32 = 0.02;

/// The first ramp is white, and serves for these.
pub const SKY: u8 = SHADES - 1;
pub const TILES: [u8; 2] = [SKY - 1, SKY - 2];
pub const SHADOW: u8 = SKY - 6;

pub struct Palette {
    /// In sRGB, from 0 to 1.
    colours: Vec<Vec3>,
}

impl Palette {
    pub fn of(surfaces: &[&Surface]) -> Self {
        let mut colours = Vec::new();
        for colour in surfaces.iter().flat_map(|own| &own.colours).map(|own| shown(own.1)) {
            let is_new = colours.iter().all(|known| colour.distance(*known) > 0.05);
            if is_new && colours.len() < MOST_COLOURS {
                colours.push(colour);
            }
        }
        Self { colours }
    }

    /// Red, green and blue for each index.
    pub fn bytes(&self) -> Vec<u8> {
        let ramp = |colour: Vec3| {
            let brightness = |shade: u8| 0.35 + 0.65 * f32::from(shade) / f32::from(SHADES);
            (1..=SHADES).flat_map(move |shade| (colour * brightness(shade) * 255.0).to_array())
        };
        let colours = [Vec3::splat(0.98)].into_iter().chain(self.colours.iter().copied());
        colours.flat_map(ramp).map(|value| value as u8).collect()
    }

    /// The index of the darkest shade of a mesh's colour.
    pub fn ramp(&self, colour: Option<[f32; 3]>) -> u8 {
        let miss = |index: usize| self.colours[index].distance(shown(colour));
        let nearest = (0..self.colours.len()).min_by(|&a, &b| miss(a).total_cmp(&miss(b)));
        nearest.map_or(0, |index| (index as u8 + 1) * SHADES)
    }
}

/// The index of a ramp's colour under light from 0 to 1.
pub fn lit(ramp: u8, light: f32) -> u8 {
    ramp + ((light * f32::from(SHADES)) as u8).min(SHADES - 1)
}

fn shown(linear: Option<[f32; 3]>) -> Vec3 {
    (Vec3::from(linear.unwrap_or(PLAIN)) + SHEEN).max(Vec3::ZERO).min(Vec3::ONE).powf(1.0 / 2.2)
}

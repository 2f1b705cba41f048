//! The camera, the light and the ground.

use super::canvas::Canvas;
use super::palette::{Palette, SHADOW, TILES};
use crate::import::Surface;
use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};
use std::io::{self, Write};

/// Shadows fall away from this direction.
const TO_SUN: Vec3 = Vec3::new(-0.3, 0.87, 0.39);
/// The direction of the light that shades the surfaces, as the camera sees it.
const TO_LAMP: Vec3 = Vec3::new(-0.35, 0.55, 0.76);
/// The share of the picture's width or height that the subject fills.
const FILLED: f32 = 0.86;
/// The ground reaches this many tiles from the character.
const TILES_AROUND: i8 = 3;

/// A surface in some pose.
pub struct Shape<'a> {
    /// Its triangles and colours.
    pub surface: &'a Surface,
    /// Where its vertices are in the world.
    pub positions: Vec<[f32; 3]>,
    /// Their normals, of unit length.
    pub normals: Vec<[f32; 3]>,
}

/// What one frame shows.
pub struct Scene<'a> {
    /// What is drawn.
    pub shapes: Vec<Shape<'a>>,
    /// The point that the camera follows over the ground. Its height is ignored.
    pub followed: Vec3,
}

impl Scene<'_> {
    fn anchor(&self) -> Vec3 {
        self.followed.with_y(0.0)
    }
}

/// From the world's axes to those of a camera that looks down at the character's front and side.
fn view() -> Mat3 {
    Mat3::from_rotation_x(0.3) * Mat3::from_rotation_y(0.95)
}

/// The part of the camera's view that a film's frames need.
pub struct Framing {
    low: Vec2,
    high: Vec2,
    /// For each frame, the height of its lowest vertex.
    bottoms: Vec<f32>,
}

impl Default for Framing {
    fn default() -> Self {
        Self { low: Vec2::MAX, high: Vec2::MIN, bottoms: Vec::new() }
    }
}

impl Framing {
    /// Makes room for a frame.
    pub fn include(&mut self, scene: &Scene<'_>) {
        let (view, anchor, mut bottom) = (view(), scene.anchor(), f32::MAX);
        let positions = scene.shapes.iter().flat_map(|shape| &shape.positions);
        for position in positions.map(|&own| Vec3::from(own)).filter(|own| own.is_finite()) {
            let seen = (view * (position - anchor)).xy();
            (self.low, self.high) = (self.low.min(seen), self.high.max(seen));
            bottom = bottom.min(position.y);
        }
        self.bottoms.push(bottom);
    }

    /// The height of the ground. Most frames stay above it, though a foot may dip through it.
    fn floor(&self) -> f32 {
        let mut bottoms = self.bottoms.clone();
        bottoms.sort_by(f32::total_cmp);
        bottoms.get(bottoms.len() / 4).copied().unwrap_or(0.0)
    }
}

/// A GIF that is being written, in a parallel projection.
pub struct Film<W: Write> {
    encoder: gif::Encoder<W>,
    palette: Palette,
    size: [u16; 2],
    view: Mat3,
    /// The point of the view that is in the middle of the picture.
    middle: Vec2,
    pixels_per_unit: f32,
    floor: f32,
    tile: f32,
}

impl<W: Write> Film<W> {
    /// Starts a film of this width and height, which has the colours of these surfaces.
    pub fn new(
        out: W,
        size: [u16; 2],
        framing: &Framing,
        surfaces: &[&Surface],
    ) -> io::Result<Self> {
        let palette = Palette::of(surfaces);
        let mut encoder =
            gif::Encoder::new(out, size[0], size[1], &palette.bytes()).map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        let extent = (framing.high - framing.low).max(Vec2::splat(1e-20));
        Ok(Self {
            encoder,
            palette,
            size,
            view: view(),
            middle: framing.low.midpoint(framing.high),
            pixels_per_unit: FILLED * (Vec2::from(size.map(f32::from)) / extent).min_element(),
            floor: framing.floor(),
            tile: 0.3 * extent.max_element(),
        })
    }

    /// Adds a frame that lasts `delay` hundredths of a second.
    pub fn add(&mut self, scene: &Scene<'_>, delay: u16) -> io::Result<()> {
        let mut canvas = Canvas::new(self.size.map(usize::from));
        self.draw_ground(&mut canvas, scene.anchor());
        scene.shapes.iter().for_each(|shape| self.draw_shape(&mut canvas, scene.anchor(), shape));
        let frame =
            gif::Frame::from_indexed_pixels(self.size[0], self.size[1], canvas.pixels, None);
        self.encoder.write_frame(&gif::Frame { delay, ..frame }).map_err(io::Error::other)
    }

    /// Ends the film, and gives back what it was written to.
    pub fn finish(self) -> io::Result<W> {
        self.encoder.into_inner().map_err(io::Error::other)
    }

    /// A column, a row and a nearness, from a position relative to the followed point.
    fn project(&self, offset: Vec3) -> Vec3 {
        let seen = (self.view * offset - self.middle.extend(0.0)) * self.pixels_per_unit;
        let [width, height] = self.size.map(f32::from);
        Vec3::new(width / 2.0 + seen.x, height / 2.0 - seen.y, seen.z)
    }

    /// Tiles that stay where they are in the world.
    fn draw_ground(&self, canvas: &mut Canvas, anchor: Vec3) {
        let (under, around) = ((anchor.xz() / self.tile).round(), -TILES_AROUND..TILES_AROUND);
        for (row, column) in around.clone().flat_map(|row| around.clone().map(move |x| (row, x))) {
            let first = under + Vec2::new(column.into(), row.into());
            let [a, b, c, d] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| {
                let place = (first + corner) * self.tile;
                self.project(Vec3::new(place.x, self.floor, place.y) - anchor)
            });
            let colour = TILES[usize::from(first.element_sum().rem_euclid(2.0) < 1.0)];
            canvas.flat([a, b, c], colour);
            canvas.flat([a, c, d], colour);
        }
    }

    fn draw_shape(&self, canvas: &mut Canvas, anchor: Vec3, shape: &Shape<'_>) {
        let to_lamp = self.view.transpose() * TO_LAMP;
        let see = |(&position, &normal): (&[f32; 3], &[f32; 3])| {
            let offset = Vec3::from(position) - anchor;
            let shadow = offset - TO_SUN * (offset.y - self.floor) / TO_SUN.y;
            (
                self.project(offset),
                self.project(shadow),
                0.3 + 0.7 * Vec3::from(normal).dot(to_lamp),
            )
        };
        let seen: Vec<_> = shape.positions.iter().zip(&shape.normals).map(see).collect();
        let mut start = 0;
        for &(end, colour) in &shape.surface.colours {
            let ramp = self.palette.ramp(colour);
            for corners in &shape.surface.triangles[start..end] {
                let [a, b, c] = corners.map(|corner| seen[corner as usize]);
                canvas.flat([a.1, b.1, c.1], SHADOW);
                canvas.shaded([a.0, b.0, c.0], Vec3::new(a.2, b.2, c.2), ramp);
            }
            start = end;
        }
    }
}

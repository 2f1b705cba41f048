//! Draws shaded triangles over a moving ground, as the frames of a GIF.

use crate::Result;
use crate::mesh::{Mesh, Paint, Vertex};
use crate::model::Model;
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

const WIDTH: usize = 340;
const HEIGHT: usize = 250;
/// In the order of [`Paint`], and last the ground's.
const COLOURS: [[f32; 3]; 6] = [
    [240.0, 130.0, 40.0],
    [40.0, 125.0, 200.0],
    [255.0, 222.0, 185.0],
    [70.0, 70.0, 80.0],
    [20.0, 190.0, 135.0],
    [250.0, 250.0, 250.0],
];
/// The palette has this many of each, from dark to full.
const SHADES: u8 = 14;
const SKY: u8 = COLOURS.len() as u8 * SHADES - 1;
const TILES: [u8; 2] = [SKY - 1, SKY - 2];
const SHADOW: u8 = SKY - 5;
const TO_LIGHT: Vec3 = Vec3::new(-0.3, 0.87, 0.39);

pub struct Film<'a> {
    encoder: gif::Encoder<BufWriter<File>>,
    model: &'a Model,
    ball: Mesh,
}

impl<'a> Film<'a> {
    pub fn create(path: &Path, model: &'a Model) -> Result<Self> {
        let shades = |colour: [f32; 3]| {
            (1..=SHADES).flat_map(move |shade| {
                colour.map(|c| (c * (0.35 + 0.65 * f32::from(shade) / f32::from(SHADES))) as u8)
            })
        };
        let palette: Vec<u8> = COLOURS.into_iter().flat_map(shades).collect();
        let file = BufWriter::new(File::create(path)?);
        let mut encoder = gif::Encoder::new(file, WIDTH as u16, HEIGHT as u16, &palette)?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        let mut ball = Mesh::default();
        ball.add_ball(Vec3::ZERO, Vec3::splat(0.035 * model.size), 0, Paint::Green);
        Ok(Self { encoder, model, ball })
    }

    /// The camera follows `root`. The frame lasts `delay` hundredths of a second.
    pub fn add(&mut self, skinned: &[Vertex], root: Vec3, ball: Vec3, delay: u16) -> Result<()> {
        let Model { size, middle, ref mesh, .. } = *self.model;
        let mut canvas = Canvas {
            pixels: vec![SKY; WIDTH * HEIGHT],
            depths: vec![f32::MIN; WIDTH * HEIGHT],
            focus: root + middle + Vec3::new(0.0, 0.02, 0.1) * size,
            view: Quat::from_rotation_x(0.3) * Quat::from_rotation_y(0.95),
            zoom: HEIGHT as f32 / (1.15 * size).max(2.9 * middle.y),
        };
        canvas.ground(root + Vec3::Z * middle.z, size);
        let shapes = [
            (skinned, &mesh.triangles, Vec3::ZERO),
            (&self.ball.vertices, &self.ball.triangles, ball),
        ];
        for (vertices, triangles, offset) in shapes {
            canvas.shape(vertices, triangles, offset);
        }
        let frame =
            gif::Frame::from_indexed_pixels(WIDTH as u16, HEIGHT as u16, canvas.pixels, None);
        Ok(self.encoder.write_frame(&gif::Frame { delay, ..frame })?)
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.encoder.into_inner()?.flush()?)
    }
}

/// A parallel projection.
struct Canvas {
    pixels: Vec<u8>,
    depths: Vec<f32>,
    focus: Vec3,
    view: Quat,
    /// Pixels to a unit.
    zoom: f32,
}

impl Canvas {
    /// A column, a row, and the nearness.
    fn project(&self, point: Vec3) -> Vec3 {
        let seen = self.view * (point - self.focus) * self.zoom;
        Vec3::new(WIDTH as f32 / 2.0 + seen.x, HEIGHT as f32 / 2.0 - seen.y, seen.z)
    }

    /// A path of tiles that stay where they are in the world.
    fn ground(&mut self, near: Vec3, size: f32) {
        let tile = 0.4 * size;
        let middle = (near.z / tile).floor();
        for (row, column) in (-6i8..6).flat_map(|row| [(row, -1i8), (row, 0)]) {
            let (x, z) = (f32::from(column), middle + f32::from(row));
            let [a, b, c, d] = [(x, z), (x + 1.0, z), (x + 1.0, z + 1.0), (x, z + 1.0)]
                .map(|(x, z)| self.project(Vec3::new(near.x + x * tile, 0.0, z * tile)));
            let colour = TILES[usize::from((x + z).rem_euclid(2.0) < 1.0)];
            self.flat([a, b, c], colour);
            self.flat([a, c, d], colour);
        }
    }

    fn shape(&mut self, vertices: &[Vertex], triangles: &[[usize; 3]], offset: Vec3) {
        let light = self.view.inverse() * Vec3::new(-0.35, 0.55, 0.76);
        let seen = |vertex: &Vertex| {
            let (at, facing) = (
                Vec3::from(vertex.position) + offset,
                Vec3::from(vertex.normal).normalize().dot(light),
            );
            (self.project(at), self.project(at - TO_LIGHT * at.y / TO_LIGHT.y), 0.2 + 0.8 * facing)
        };
        let seen: Vec<_> = vertices.iter().map(seen).collect();
        for corners in triangles {
            let [a, b, c] = corners.map(|corner| seen[corner]);
            self.flat([a.1, b.1, c.1], SHADOW);
            let (darkest, depths) =
                (vertices[corners[0]].paint as u8 * SHADES, Vec3::new(a.0.z, b.0.z, c.0.z));
            cover([a.0, b.0, c.0], |pixel, shares| {
                if shares.dot(depths) > self.depths[pixel] {
                    let shade = shares.dot(Vec3::new(a.2, b.2, c.2)) * f32::from(SHADES);
                    self.pixels[pixel] = darkest + (shade as u8).min(SHADES - 1);
                    self.depths[pixel] = shares.dot(depths);
                }
            });
        }
    }

    /// It lies behind every shape.
    fn flat(&mut self, corners: [Vec3; 3], colour: u8) {
        cover(corners, |pixel, _| {
            if self.depths[pixel] == f32::MIN {
                self.pixels[pixel] = colour;
            }
        });
    }
}

/// Visits each pixel of a triangle, with the shares of the corners there.
fn cover(corners: [Vec3; 3], mut visit: impl FnMut(usize, Vec3)) {
    let [a, b, c] = corners.map(|corner| corner.xy());
    let (low, high, area) =
        (a.min(b).min(c).ceil(), a.max(b).max(c) + 1.0, (b - a).perp_dot(c - a));
    for row in low.y as usize..HEIGHT.min(high.y as usize) {
        for column in low.x as usize..WIDTH.min(high.x as usize) {
            let [a, b, c] = [a, b, c].map(|corner| corner - Vec2::new(column as f32, row as f32));
            let shares = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area;
            if shares.cmpge(Vec3::ZERO).all() {
                visit(row * WIDTH + column, shares);
            }
        }
    }
}

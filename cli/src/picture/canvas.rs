//! Filling triangles, with a depth buffer.

use super::palette::{SKY, lit};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// Points are a column, a row, and their nearness to the camera.
pub struct Canvas {
    size: [usize; 2],
    pub pixels: Vec<u8>,
    depths: Vec<f32>,
}

impl Canvas {
    pub fn new(size: [usize; 2]) -> Self {
        let area = size[0] * size[1];
        Self { size, pixels: vec![SKY; area], depths: vec![f32::MIN; area] }
    }

    /// A triangle that lies behind every shaded one.
    pub fn flat(&mut self, corners: [Vec3; 3], colour: u8) {
        cover(self.size, corners, |pixel, _| {
            if self.depths[pixel] == f32::MIN {
                self.pixels[pixel] = colour;
            }
        });
    }

    /// A triangle with this much light at each corner.
    pub fn shaded(&mut self, corners: [Vec3; 3], lights: Vec3, ramp: u8) {
        let depths = Vec3::from(corners.map(|corner| corner.z));
        cover(self.size, corners, |pixel, shares| {
            let depth = shares.dot(depths);
            if depth > self.depths[pixel] {
                (self.pixels[pixel], self.depths[pixel]) = (lit(ramp, shares.dot(lights)), depth);
            }
        });
    }
}

/// Visits each pixel of a triangle, with the shares of the corners there.
fn cover([width, height]: [usize; 2], corners: [Vec3; 3], mut visit: impl FnMut(usize, Vec3)) {
    let [a, b, c] = corners.map(|corner| corner.xy());
    let (low, high) = (a.min(b).min(c).ceil(), a.max(b).max(c) + 1.0);
    let area = (b - a).perp_dot(c - a);
    for row in low.y as usize..height.min(high.y as usize) {
        for column in low.x as usize..width.min(high.x as usize) {
            let pixel = Vec2::new(column as f32, row as f32);
            let (a, b, c) = (a - pixel, b - pixel, c - pixel);
            let shares = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area;
            if shares.x >= 0.0 && shares.y >= 0.0 && shares.z >= 0.0 {
                visit(row * width + column, shares);
            }
        }
    }
}

//! The attributes of a mesh.

use crate::{ErrorKind, Floats, FloatsMut, Quats, QuatsMut, Result, Vec3s, Vec3sMut};

/// Whether there are normals, tangents and handedness.
pub type Attributes = [bool; 3];

macro_rules! vertices {
    ($(#[$doc:meta])* $name:ident, $vectors:ident, $quads:ident, $floats:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        #[non_exhaustive]
        pub struct $name<'a> {
            /// The position of each vertex.
            pub positions: $vectors<'a>,
            /// The normal of each vertex.
            pub normals: Option<$vectors<'a>>,
            /// The tangent of each vertex.
            pub tangents: Option<$vectors<'a>>,
            /// The sign of each bitangent, which a mirror flips: the w of a glTF tangent.
            pub handedness: Option<$floats<'a>>,
        }

        impl<'a> $name<'a> {
            /// Positions alone.
            pub fn new(positions: impl Into<$vectors<'a>>) -> Self {
                Self { positions: positions.into(), normals: None, tangents: None, handedness: None }
            }

            /// These attributes with [`normals`](Self::normals).
            #[must_use]
            pub fn with_normals(self, normals: impl Into<$vectors<'a>>) -> Self {
                Self { normals: Some(normals.into()), ..self }
            }

            /// These attributes with [`tangents`](Self::tangents).
            #[must_use]
            pub fn with_tangents(self, tangents: impl Into<$vectors<'a>>) -> Self {
                Self { tangents: Some(tangents.into()), ..self }
            }

            /// These attributes with tangents of four floats, whose last is the
            /// [`handedness`](Self::handedness).
            #[must_use]
            pub fn with_signed_tangents(self, tangents: impl Into<$quads<'a>>) -> Self {
                let all = tangents.into();
                Self { tangents: Some(all.vector_parts()), handedness: Some(all.real_parts()), ..self }
            }

            #[inline]
            pub(super) fn attributes(&self) -> Attributes {
                [self.normals.is_some(), self.tangents.is_some(), self.handedness.is_some()]
            }

            /// Checks that the positions, and those of the `used` attributes that are here, have
            /// `count` elements.
            pub(super) fn expect_len(&self, count: usize, used: Attributes) -> Result<()> {
                self.positions.expect_len(count)?;
                self.normals.as_ref().filter(|_| used[0]).map_or(Ok(()), |view| view.expect_len(count))?;
                self.tangents.as_ref().filter(|_| used[1]).map_or(Ok(()), |view| view.expect_len(count))?;
                self.handedness.as_ref().filter(|_| used[2]).map_or(Ok(()), |view| view.expect_len(count))
            }
        }
    };
}

vertices!(
    /// A mesh in its bind pose, in any layout.
    Vertices, Vec3s, Quats, Floats
);
vertices!(
    /// Where a skinned mesh goes. Only the attributes that are here are worked out.
    VerticesMut, Vec3sMut, QuatsMut, FloatsMut
);

impl VerticesMut<'_> {
    /// Checks that each output has `count` elements, and is among the attributes that the mesh `has`.
    pub(super) fn check(&self, count: usize, has: Attributes) -> Result<()> {
        self.expect_len(count, has)?;
        let wanted = self.attributes();
        ErrorKind::Empty.unless((0..3).all(|i| has[i] || !wanted[i]))
    }
}

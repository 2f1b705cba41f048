//! Triangles, and how they follow the joints.

/// Triangles of one colour, which are skinned or else follow one joint rigidly.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// The joint that holds it. If it has no skin, its vertices are in this joint's frame.
    pub joint: usize,
    /// Its index among the model's skins.
    pub skin: Option<usize>,
    /// The position of each vertex.
    pub positions: Vec<[f32; 3]>,
    /// The normal of each vertex. It is empty if the file has none.
    pub normals: Vec<[f32; 3]>,
    /// The three vertices of each triangle.
    pub triangles: Vec<[u32; 3]>,
    /// How many entries and weights each vertex has: four for each set in the file, or 0 if there
    /// is no skin.
    pub influences: usize,
    /// For each vertex in turn, the entries of the skin that move it.
    pub entries: Vec<u16>,
    /// The weight of each of those.
    pub weights: Vec<f32>,
    /// The morph targets that move its vertices.
    pub morphs: Vec<Morph>,
    /// The linear red, green and blue of its material, unless that has a texture.
    pub colour: Option<[f32; 3]>,
}

/// A morph target.
#[derive(Clone, Debug)]
pub struct Morph {
    /// The curve that has its weight.
    pub curve: usize,
    /// How far each vertex moves at a weight of 1.
    pub offsets: Vec<[f32; 3]>,
}

impl Mesh {
    /// The entries of the skin that move a vertex, each with its weight.
    pub fn influences_of(&self, vertex: usize) -> impl Iterator<Item = (usize, f32)> {
        let own = vertex * self.influences..(vertex + 1) * self.influences;
        let all = own.map(|index| (usize::from(self.entries[index]), self.weights[index]));
        all.filter(|&(_, weight)| weight > 0.0)
    }
}

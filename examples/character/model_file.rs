//! A model from a glTF file: three of its clips, and every skinned triangle.

use crate::Result;
use crate::gltf_file::{File, validate};
use crate::mesh::{Mesh, Vertex};
use crate::model::Source;
use gltf::Semantic;
use gltf::accessor::DataType::{F32, U8, U16, U32};
use gltf::accessor::Dimensions::{Mat4, Scalar, Vec3, Vec4};
use gltf::json::mesh::Mode;
use gltf::json::validation::Checked::Valid;
use quatkern::Ends;
use quatkern::clip::{ClipOptions, Heading, RootMotion};
use std::path::Path;

const GAIT_WORDS: [&[&str]; 3] = [&["idle", "stand", "survey"], &["walk"], &["run"]];

pub fn read(path: &Path) -> Result<Source> {
    let file = File::open(path)?;
    let mut options = ClipOptions::from(Ends::Loop);
    (options.close_loop, options.heading) = (true, Heading::None);
    if let Some(hips) = first_joint_that_travels(&file) {
        options.root_motion = RootMotion::Ground(quatkern::Vec3::new(0.0, 1.0, 0.0));
        options.root_joint = hips;
    }
    let (all, _) = file.clips(&options)?;
    let clips = std::array::from_fn(|gait| {
        let is_named =
            |name: &str| GAIT_WORDS[gait].iter().any(|word| name.to_lowercase().contains(word));
        all.iter().find(|(name, _)| is_named(name)).unwrap_or(&all[gait.min(all.len() - 1)]).clone()
    });

    let mut mesh = Mesh::default();
    for (index, node) in file.gltf.as_json().nodes.iter().enumerate() {
        if let (Some(own), Some(skin)) = (node.mesh, node.skin) {
            add(&mut mesh, &file, own.value(), skin.value())
                .map_err(|error| format!("node {index}: {error}"))?;
        }
    }
    if mesh.triangles.is_empty() {
        return Err("the file has no skinned triangles".into());
    }
    Ok(Source { joints: file.joint_names(), skeleton: file.skeleton, clips, mesh })
}

fn first_joint_that_travels(file: &File) -> Option<usize> {
    let channels = file.gltf.as_json().animations.iter().flat_map(|animation| &animation.channels);
    let moving =
        channels.filter(|own| own.target.path == Valid(gltf::animation::Property::Translation));
    moving.filter_map(|own| file.order.new_of_old.get(own.target.node.value()).copied()).min()
}

fn add(mesh: &mut Mesh, file: &File, index: usize, skin: usize) -> Result<()> {
    let (gltf, json) = (&file.gltf, file.gltf.as_json());
    let own = gltf.meshes().nth(index).ok_or("its mesh is missing")?;
    let skin = gltf.skins().nth(skin).ok_or("its skin is missing")?;
    validate(&json.skins[skin.index()], gltf)?;
    let buffer = |buffer: gltf::Buffer<'_>| file.buffer(&buffer);

    let mut binds = Vec::new();
    if let Some(accessor) = skin.inverse_bind_matrices() {
        file.check_accessor(accessor.index(), Mat4, &[F32])?;
        let matrices = skin.reader(buffer).read_inverse_bind_matrices();
        binds.extend(matrices.ok_or("its matrices are outside their buffer")?);
    }
    binds.resize(skin.joints().len(), quatkern::Mat4::IDENTITY.columns);
    let joints = skin.joints().map(|node| file.order.new_of_old[node.index()]);
    let entries = joints.zip(binds).map(|(joint, bind)| u16::try_from(mesh.entry(joint, bind)));
    let entries = entries.collect::<std::result::Result<Vec<_>, _>>()?;
    if mesh.palette.len() > file.skeleton.joint_count() {
        return Err("the skins have more bind poses than the file has nodes".into());
    }

    for (primitive, raw) in own.primitives().zip(&json.meshes[index].primitives) {
        if raw.mode != Valid(Mode::Triangles) {
            continue;
        }
        if raw.attributes.contains_key(&Valid(Semantic::Joints(1))) {
            return Err("this example takes at most four joints a vertex".into());
        }
        for (semantic, dimensions, types) in [
            (Semantic::Positions, Vec3, &[F32][..]),
            (Semantic::Normals, Vec3, &[F32]),
            (Semantic::Joints(0), Vec4, &[U8, U16]),
            (Semantic::Weights(0), Vec4, &[U8, U16, F32]),
        ] {
            if let Some(accessor) = raw.attributes.get(&Valid(semantic)) {
                file.check_accessor(accessor.value(), dimensions, types)?;
            }
        }
        if let Some(accessor) = raw.indices {
            file.check_accessor(accessor.value(), Scalar, &[U8, U16, U32])?;
        }

        let (reader, first) = (primitive.reader(buffer), mesh.vertices.len());
        let positions = reader.read_positions().ok_or("its positions cannot be read")?;
        let joints = reader.read_joints(0).ok_or("its joints cannot be read")?.into_u16();
        let weights = reader.read_weights(0).ok_or("its weights cannot be read")?.into_f32();
        for (position, (joints, weights)) in positions.zip(joints.zip(weights)) {
            if joints.iter().any(|&joint| usize::from(joint) >= entries.len()) {
                return Err("a vertex has a joint that its skin lacks".into());
            }
            let joints = joints.map(|joint| entries[usize::from(joint)]);
            mesh.vertices.push(Vertex { position, joints, weights, ..Vertex::default() });
        }
        let corners: Vec<usize> = match raw.indices {
            Some(_) => {
                let indices = reader.read_indices().ok_or("its indices cannot be read")?;
                indices.into_u32().map(|index| first.saturating_add(index as usize)).collect()
            }
            None => (first..mesh.vertices.len()).collect(),
        };
        if corners.iter().any(|&corner| corner >= mesh.vertices.len()) {
            return Err("a triangle has a vertex that the mesh lacks".into());
        }
        let first_triangle = mesh.triangles.len();
        mesh.triangles.extend_from_slice(corners.as_chunks().0);
        match reader.read_normals() {
            Some(normals) => {
                mesh.vertices[first..]
                    .iter_mut()
                    .zip(normals)
                    .for_each(|(own, normal)| own.normal = normal);
            }
            None => mesh.find_normals(first_triangle),
        }
    }
    Ok(())
}

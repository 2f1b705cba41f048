//! From a model to the library's stored rig, and back.

use super::{Curve, Error, Format, Joint, Model, Result, Skin};
use quatkern::Mat3x4;
use quatkern::rig::{Rig, RigCurve, RigSkin};

impl Model {
    /// The skeleton, skins, curves and names, as they are shipped.
    pub fn rig(&self) -> Result<Rig> {
        let names: Vec<_> = self.joints.iter().map(|joint| &joint.name).collect();
        let mut rig = Rig::new(self.skeleton()?, &names).map_err(|e| self.joint_error(e))?;

        let palette = |skin: &Skin| -> (Vec<u32>, Vec<Mat3x4>) {
            let top_rows =
                |columns: &[[f32; 4]; 4]| bytemuck::cast(columns.map(|[x, y, z, _]| [x, y, z]));
            let joints = skin.joints.iter().map(|&joint| joint as u32).collect();
            (joints, skin.inverse_binds.iter().map(top_rows).collect())
        };
        let palettes: Vec<_> = self.skins.iter().map(palette).collect();
        let skins = self.skins.iter().zip(&palettes);
        let skins = skins.map(|(skin, (joints, binds))| RigSkin::new(&skin.name, joints, binds));
        rig.set_skins(&Vec::from_iter(skins)).map_err(|error| Error::new(error).within("skins"))?;

        let curves = self.curves.iter().map(|own| RigCurve::new(&own.name, own.rest, own.joint));
        rig.set_curves(&Vec::from_iter(curves))
            .map_err(|error| Error::new(error).within("curves"))?;
        rig.set_marker_names(&self.marker_names)
            .map_err(|error| Error::new(error).within("markers"))?;
        Ok(rig)
    }
}

impl From<&Rig> for Model {
    fn from(rig: &Rig) -> Self {
        let skeleton = rig.skeleton();
        let joint = |index| {
            Some(Joint {
                name: rig.joint_name(index)?.to_owned(),
                parent: skeleton.parent(index),
                rest: skeleton.rest().get(index)?,
                humanoid_bone: None,
                end_site: None,
                index_in_file: index,
            })
        };
        let whole = |&top_rows: &Mat3x4| {
            let columns: [[f32; 3]; 4] = bytemuck::cast(top_rows);
            let mut columns = columns.map(|[x, y, z]| [x, y, z, 0.0]);
            columns[3][3] = 1.0;
            columns
        };
        let skin = |own: RigSkin<'_>| Skin {
            name: own.name.to_owned(),
            joints: own.joints.iter().map(|&joint| joint as usize).collect(),
            inverse_binds: own.inverse_binds.iter().map(whole).collect(),
        };
        let curve = |own: RigCurve<'_>| Curve {
            name: own.name.to_owned(),
            rest: own.rest,
            joint: own.joint,
        };
        Self {
            joints: (0..).map_while(joint).collect(),
            skins: (0..).map_while(|index| rig.skin(index)).map(skin).collect(),
            curves: (0..).map_while(|index| rig.curve(index)).map(curve).collect(),
            marker_names: (0..).map_while(|id| rig.marker_name(id)).map(str::to_owned).collect(),
            ..Self::empty(Format::Rig)
        }
    }
}

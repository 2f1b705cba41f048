//! Loads any bytes as a rig under a right checksum, and uses all that they give. The fuzzer shares
//! this.

use quatkern::crowd::{AnimateOptions, Outputs, scratch_size};
use quatkern::rig::Rig;
use quatkern::{ErrorKind, GridMut, Kernels, Mat3x4};

#[path = "../../cooked/seal.rs"]
mod seal;
pub use seal::seal;

/// Says whether they were a rig.
pub fn exercise(bytes: &[u8]) -> bool {
    use ErrorKind::{Damaged, NewerFormat, NotARig, Truncated};
    let mut bytes = bytes.to_vec();
    seal(&mut bytes);
    let loaded = Rig::from_bytes(&bytes);
    match &loaded {
        Ok(rig) => use_all_of(rig),
        Err(error) => assert!([NotARig, Truncated, Damaged, NewerFormat].contains(&error.kind())),
    }
    loaded.is_ok()
}

fn use_all_of(rig: &Rig) {
    let stored = rig.to_bytes().unwrap();
    assert_eq!(Rig::from_bytes(&stored).unwrap().to_bytes().unwrap(), stored);

    let (skeleton, partners) = (rig.skeleton(), rig.partners().unwrap());
    for joint in 0..skeleton.joint_count() {
        assert_eq!(partners[partners[joint] as usize] as usize, joint);
        let name = rig.joint_name(joint).unwrap();
        let found = rig.find_joint(name).unwrap_or_else(|ambiguous| ambiguous.index().unwrap());
        assert_eq!(rig.joint_name(found), Some(name));
    }

    let (kernels, scratch) =
        (Kernels::fastest(), &mut vec![0; scratch_size(skeleton.joint_count(), 0)]);
    let skins = (0..rig.skin_count()).map(|index| rig.skin(index).unwrap());
    for skin in skins.filter(|skin| !skin.joints.is_empty()).take(4) {
        let (mut palette, mut out) = (vec![Mat3x4::ZERO; skin.joints.len()], Outputs::default());
        out.skinning =
            Some(GridMut::<Mat3x4>::new(&mut palette, skin.joints.len()).unwrap().into());
        let options = AnimateOptions::default().with_skin(skin.into());
        kernels.animate(&out, skeleton, &[], &options, scratch).unwrap();
    }
    let mut values = vec![f32::NAN; rig.curve_count()];
    if let Ok(out) = GridMut::new(&mut values, rig.curve_count()) {
        kernels.blend_curves(out, skeleton, &[], &rig.curve_options()).unwrap();
    }
    assert!(
        values.iter().enumerate().all(|(curve, &value)| value == rig.curve(curve).unwrap().rest)
    );
}

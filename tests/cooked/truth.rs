//! Motion in `f64`, and the error of a cooked clip against it.

pub use crate::fixtures::*;
use crate::support::worst;

pub const TOLERANCE: f32 = 0.01;
pub const SKIN: f32 = 3.0;

/// Three limbs on a spine, of bones 5 to 30 long.
pub fn body(joints: usize) -> Skeleton {
    let parent = |joint: usize| joint.checked_sub(if joint % 5 == 3 { joint - 2 } else { 1 });
    skeleton_of(&(0..joints).map(parent).collect::<Vec<_>>())
}

pub fn skeleton_of(parents: &[Option<usize>]) -> Skeleton {
    let mut random = Random(7);
    let mut bone =
        |_| Exact::rigid(random.rotation(), random.direction() * random.uniform(5.0, 30.0));
    let rest: Vec<_> = parents.iter().map(|parent| bone(parent).narrow()).collect();
    Skeleton::new(parents, &rest).unwrap()
}

pub fn rest(skeleton: &Skeleton, joint: usize) -> Exact {
    skeleton.rest().get(joint).unwrap().into()
}

/// Every joint swings about its rest, and the root travels.
pub fn swinging(skeleton: &Skeleton, joint: usize, time: f64) -> Exact {
    let wave = |axis: f64| ((2.0 + axis + joint as f64 * 0.37) * time + joint as f64).sin();
    let (swing, mut local) = (DVec3::new(wave(0.0), wave(1.0), wave(2.0)), rest(skeleton, joint));
    local.rotation *= exp(swing * 0.2);
    if joint == 0 {
        local.translation += DVec3::X * 100.0 * time + swing * 4.0;
    }
    local
}

/// Frames at 30 to the second.
pub struct Take {
    pub skeleton: Skeleton,
    pub frames: Vec<Transform>,
}

impl Take {
    /// `change` gets the frame, the joint and its swinging transform.
    pub fn new(
        skeleton: Skeleton,
        count: usize,
        mut change: impl FnMut(usize, usize, &mut Exact),
    ) -> Self {
        let joints = skeleton.joint_count();
        let key = |i: usize| {
            let mut local = swinging(&skeleton, i % joints, (i / joints) as f64 / 30.0);
            change(i / joints, i % joints, &mut local);
            local.narrow()
        };
        Self { frames: (0..count * joints).map(key).collect(), skeleton }
    }

    pub fn plain(joints: usize, count: usize) -> Self {
        Self::new(body(joints), count, |_, _, _| ())
    }

    pub fn count(&self) -> usize {
        self.frames.len() / self.skeleton.joint_count()
    }

    pub fn clip(&self, options: &ClipOptions<'_>) -> Clip {
        clip_of(&self.frames, self.skeleton.joint_count(), 30.0, options)
    }

    /// At a position in frames.
    pub fn pose(&self, position: f64) -> Vec<Exact> {
        let (joints, frame) = (self.skeleton.joint_count(), position as usize);
        let key = |frame: usize, joint| {
            Exact::from(self.frames[frame.min(self.count() - 1) * joints + joint])
        };
        (0..joints)
            .map(|joint| key(frame, joint).towards(key(frame + 1, joint), position.fract()))
            .collect()
    }

    /// Cooks it, and checks each frame and `between` times after each, on the back ends in turn.
    #[track_caller]
    pub fn assert_held(&self, tolerance: f32, between: usize) -> (Clip, CookInfo) {
        let source = self.clip(&Default::default());
        let (cooked, info) =
            source.cook(&self.skeleton, tolerance, SKIN, &Default::default()).unwrap();
        assert!(info.error <= tolerance && info.rate == 30.0, "{info:?}");
        for check in 0..=(self.count() - 1) * (between + 1) {
            let position = check as f64 / (between + 1) as f64;
            let got = sample(every_backend()[check % 5], &cooked, position / 30.0);
            assert_within(
                error(&self.skeleton, &got, &self.pose(position)),
                tolerance.into(),
                position,
            );
        }
        (cooked, info)
    }
}

pub fn exact(pose: &[Transform]) -> Vec<Exact> {
    pose.iter().map(|&local| local.into()).collect()
}

/// How far each joint's skin is out, in model space.
pub fn errors(skeleton: &Skeleton, got: &[Transform], wanted: &[Exact], skin: f32) -> Vec<f64> {
    placed_errors(skeleton, [&exact(got), wanted], [DMat4::IDENTITY; 2], skin)
}

/// How far apart each joint's skin is in two poses, each under its own root. In the rest pose, the
/// skin is `skin` from its joint in model space.
pub fn placed_errors(
    skeleton: &Skeleton,
    poses: [&[Exact]; 2],
    roots: [DMat4; 2],
    skin: f32,
) -> Vec<f64> {
    let model = |root, local: &dyn Fn(usize) -> Exact| {
        accumulate(skeleton, root, |j| local(j).matrix(), |a, b| a * b)
    };
    let [a, b] = [0, 1].map(|pose| model(roots[pose], &|joint| poses[pose][joint]));
    let at_rest = model(DMat4::IDENTITY, &|joint| rest(skeleton, joint));
    let apart = |joint: usize| {
        let point = |axis| axis * f64::from(skin) / at_rest[joint].transform_vector3(axis).length();
        let points = DVec3::AXES.map(point);
        worst(
            points
                .map(|own| a[joint].transform_point3(own).distance(b[joint].transform_point3(own))),
        )
    };
    (0..a.len()).map(apart).collect()
}

pub fn error(skeleton: &Skeleton, got: &[Transform], wanted: &[Exact]) -> f64 {
    worst(errors(skeleton, got, wanted, SKIN))
}

pub fn cook(clip: &Clip, skeleton: &Skeleton) -> (Clip, CookInfo) {
    clip.cook(skeleton, TOLERANCE, SKIN, &Default::default()).unwrap()
}

/// Checks a cooked clip against its source, at random times from before it to after it.
#[track_caller]
pub fn assert_follows(skeleton: &Skeleton, source: &Clip, cooked: &Clip) {
    assert_eq!((source.start(), source.duration()), (cooked.start(), cooked.duration()));
    let mut random = Random(3);
    for kernels in every_backend().into_iter().cycle().take(200) {
        let time = random.uniform(source.start() - 0.2, source.duration() + 0.2);
        let [wanted, got] = [source, cooked].map(|clip| sample(kernels, clip, time));
        assert_within(error(skeleton, &got, &exact(&wanted)), TOLERANCE.into(), time);
    }
}

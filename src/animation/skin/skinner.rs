//! The passes that skin one run of vertices, whichever kind of mesh it comes from.

use super::dual_blend::Sums;
use super::entries::{Entries, SIGN};
use super::moved::{Chosen, Moved, NORMALS, POSITIONS};
use super::terms::{OwnJoints, RunTerms, SharedJoints, Terms, facts};
use super::{Influences, SkinningMethod, VerticesMut, dual_blend};
use crate::animation::kernel::affine::Affine;
use crate::animation::run::influences::{InfluenceTile, MaskedList, WideInfluences};
use crate::animation::run::vertices::{Plane, VectorRun, steps};
use crate::simd::{Isa, Quads, dispatch_quads, inlined};
use core::ops::Range;

/// Blends the chosen attributes of a run linearly, by a list of matrices.
type LinearBlend<'a> = dyn FnMut(&mut Moved, &Chosen, &MaskedList<'_, Affine>) + 'a;

/// What stays the same for all the runs of a call.
pub struct Job<'a> {
    pub isa: Isa,
    pub out: &'a VerticesMut<'a>,
    pub wanted: Chosen,
    entries: &'a Entries<'a>,
    is_dual: bool,
    flips_handedness: bool,
    /// Whether one pass of linear blending does all the work.
    is_plain: bool,
}

/// The working memory of a call.
pub struct Skinner {
    pub moved: Moved,
    /// Most calls need neither of these, so they are cleared only on first use.
    tile: Option<InfluenceTile>,
    sums: Option<Sums>,
}

impl<'a> Job<'a> {
    #[inline]
    pub fn new(
        isa: Isa,
        out: &'a VerticesMut<'a>,
        entries: &'a Entries<'a>,
        method: SkinningMethod,
    ) -> Self {
        let [normals, tangents, handedness] = out.attributes();
        let is_dual = method == SkinningMethod::DualQuat;
        let flips_handedness = entries.needs.signs && handedness;
        let is_plain = !(is_dual || flips_handedness || (entries.needs.normal_matrices && normals));
        Self {
            isa,
            out,
            wanted: [true, normals, tangents],
            entries,
            is_dual,
            flips_handedness,
            is_plain,
        }
    }

    /// Brings each attribute into `moved`. It is blended linearly, by the matrices or by those for
    /// normals, unless dual quaternions alone will move it. Then it is taken as it is.
    #[inline(never)]
    fn first_pass(
        &self,
        moved: &mut Moved,
        blend: &mut LinearBlend<'_>,
        take: &dyn Fn(&mut Moved, usize),
    ) {
        let (Entries { matrices, for_normals, needs, .. }, mut left) = (self.entries, self.wanted);
        if needs.normal_matrices && left[NORMALS] {
            blend(moved, &[false, true, false], for_normals);
            left[NORMALS] = false;
        }
        for attribute in 0..3 {
            if self.is_dual && left[attribute] && (attribute == POSITIONS || !needs.stretches) {
                take(moved, attribute);
                left[attribute] = false;
            }
        }
        if left != [false; 3] {
            blend(moved, &left, matrices);
        }
    }

    /// The passes that have a vertex in each lane: dual quaternions, and the handedness.
    #[inline(never)]
    fn later_passes(&self, moved: &mut Moved, sums: &mut Option<Sums>, terms: &impl RunTerms) {
        if self.is_dual {
            let sums = sums.get_or_insert_with(|| [[Plane::ZERO; 4]; 2]);
            dual_blend::blend(self.isa, moved, self.wanted, terms, self.entries, sums);
        }
        if self.flips_handedness {
            dispatch_quads!(self.isa, L => flip_mirrored::<L>(moved, *terms, self.entries.facts));
        }
    }
}

impl Skinner {
    #[inline(always)]
    pub fn new() -> Self {
        Self { moved: Moved::EMPTY, tile: None, sums: None }
    }

    /// Moves a run whose vertices have joints of their own. If it `is_normalized`, each vertex's
    /// weights sum to 1.
    #[inline(always)]
    pub fn move_own(
        &mut self,
        job: &Job<'_>,
        run: &Influences<'_>,
        is_normalized: bool,
        vectors: &[VectorRun<'_>; 3],
    ) {
        let Self { moved, tile, sums } = self;
        moved.count = run.len;
        let mut blend = inlined(
            #[inline(always)]
            |moved: &mut Moved, chosen: &Chosen, palette: &MaskedList<'_, Affine>| {
                // Weightless vertices are rare, so the run is first moved as if it had none.
                let lists = &WideInfluences::of(run, tile);
                if !moved.blend_own(job.isa, lists, is_normalized, (vectors, chosen), palette)
                    && !is_normalized
                {
                    let lists = &InfluenceTile::made_in(tile).read(run);
                    moved.blend_own(job.isa, lists, false, (vectors, chosen), palette);
                }
            },
        );
        if job.is_plain {
            return blend(moved, &job.wanted, &job.entries.matrices);
        }
        job.first_pass(moved, &mut blend, &|moved, attribute| {
            moved.copy_rows(job.isa, attribute, &vectors[attribute])
        });
        if job.is_dual || job.flips_handedness {
            let tile = InfluenceTile::made_in(tile);
            tile.read_by_slots(job.isa, run);
            job.later_passes(moved, sums, &OwnJoints { tile, per_vertex: run.per_vertex });
        }
    }

    /// Moves the first `count` vertices of a run that shares its joints.
    #[inline(always)]
    pub fn move_shared(
        &mut self,
        job: &Job<'_>,
        joints: &SharedJoints<'_>,
        count: usize,
        vectors: &[&[Plane; 3]; 3],
    ) {
        let Self { moved, sums, .. } = self;
        moved.count = count;
        let mut blend = |moved: &mut Moved, chosen: &Chosen, palette: &MaskedList<'_, Affine>| {
            moved.blend_shared(job.isa, joints, (vectors, chosen), palette);
        };
        if job.is_plain {
            return blend(moved, &job.wanted, &job.entries.matrices);
        }
        job.first_pass(moved, &mut blend, &|moved, attribute| {
            moved.copy_planes(attribute, vectors[attribute])
        });
        job.later_passes(moved, sums, joints);
    }

    /// Writes the moved vertices that follow the first `skip` to a `run` of the output.
    #[inline]
    pub fn write(&mut self, job: &Job<'_>, run: &Range<usize>, skip: usize) {
        self.moved.write(job.isa, job.out, run, skip);
        if let Some(to) = &job.out.handedness {
            self.moved.handedness.write(job.isa, to, run, skip);
        }
    }
}

/// Negates the handedness of the vertices that have most of their weight on mirrored joints.
#[inline(always)]
fn flip_mirrored<L: Quads>(
    moved: &mut Moved,
    terms: impl RunTerms,
    all_facts: MaskedList<'_, [f32; 4]>,
) {
    for first in steps::<L>(moved.count) {
        let (terms, mut vote) = (terms.step::<L>(first), L::zero());
        for slot in terms.slots() {
            vote = facts(&terms, slot, all_facts)[SIGN].mul_add(terms.weight(slot), vote);
        }
        moved.handedness.set(first, moved.handedness.get::<L>(first).negate_if(vote.is_negative()));
    }
}

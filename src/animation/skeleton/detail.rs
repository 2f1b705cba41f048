//! Level of detail: the part of a traversal that lies among the first joints.

use super::{Link, Traversal};
use crate::Result;
use crate::animation::pose::Scratch;

/// Cuts a traversal down to a number of leading joints.
pub struct Detail<'a> {
    whole: Traversal<'a>,
    /// The first `len` of these are the links of the first `joints` joints. They are cached, since
    /// consecutive characters often have the same count.
    links: &'a mut [Link],
    joints: usize,
    len: usize,
}

impl<'a> Detail<'a> {
    /// Without `may_cut`, this takes no scratch memory, and [`Self::of_first`] must be asked for
    /// all joints.
    #[inline(always)]
    pub fn new(whole: Traversal<'a>, may_cut: bool, scratch: &mut Scratch<'a>) -> Result<Self> {
        let links = if may_cut { scratch.take(whole.links.len())? } else { &mut [] };
        Ok(Self { whole, links, joints: 0, len: 0 })
    }

    /// The traversal of the first `joints` joints.
    #[inline(always)]
    pub fn of_first(&mut self, joints: usize) -> Traversal<'_> {
        if joints == self.whole.joints {
            return self.whole;
        }
        if joints != self.joints {
            self.select(joints);
        }
        // A subtree's ancestors have lower indices than it and come first in the links. So if any
        // of the subtree is left, it starts after the same number of links.
        let (links, all) = (&self.links[..self.len], self.whole.links.len());
        let subtree = self.whole.subtree.map(|own| &links[links.len().min(all - own.len())..]);
        Traversal { joints, links, subtree, ..self.whole }
    }

    fn select(&mut self, joints: usize) {
        let mut len = 0;
        for &link in self.whole.links {
            if len == joints {
                break;
            }
            self.links[len] = link;
            len += usize::from(usize::from(link.joint) < joints);
        }
        (self.joints, self.len) = (joints, len);
    }
}

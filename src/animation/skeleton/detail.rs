//! Level of detail: the part of a traversal that lies among the first joints.

use super::{Link, Traversal};
use crate::Result;
use crate::animation::pose::Scratch;

pub struct Detail<'a> {
    whole: Traversal<'a>,
    /// The links of the first `joints` joints, which are kept since neighbours often share a count.
    links: &'a mut [Link],
    joints: usize,
    len: usize,
}

impl<'a> Detail<'a> {
    /// Unless it `may_cut`, it takes no memory and must be asked for all joints.
    #[inline(always)]
    pub fn new(whole: Traversal<'a>, may_cut: bool, scratch: &mut Scratch<'a>) -> Result<Self> {
        let links = if may_cut { scratch.take(whole.links.len())? } else { &mut [] };
        Ok(Self { whole, links, joints: 0, len: 0 })
    }

    #[inline(always)]
    pub fn of_first(&mut self, joints: usize) -> Traversal<'_> {
        if joints == self.whole.joints {
            return self.whole;
        }
        if joints != self.joints {
            self.select(joints);
        }
        // A subtree's ancestors come before it in both orders, so they all stay if any of it does.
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

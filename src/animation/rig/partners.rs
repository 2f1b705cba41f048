//! Pairing left and right joints by their names.

use super::names::Names;
use crate::animation::skeleton::Skeleton;
use crate::types::{sorted_indices, try_collect};
use crate::{ErrorKind, Result};
use alloc::string::String;
use alloc::vec::Vec;

/// The marks of a side. Words come before the letters that they start with. Swapping a mark is
/// harmless where it means something else, since the result must be the name of a joint.
const SIDES: [[&str; 2]; 6] =
    [["Left", "Right"], ["left", "right"], ["LEFT", "RIGHT"], ["左", "右"], ["L", "R"], ["l", "r"]];
/// Only this many of a name's marks are tried, so that the time stays linear in its length.
const MOST_MARKS: usize = 16;

/// A place in a name that may tell its side.
#[derive(Clone, Copy)]
struct Mark {
    start: usize,
    end: usize,
    opposite: &'static str,
    /// Whether it is a word or a letter on its own, unlike the R of `LeftHandRing`.
    stands_alone: bool,
}

fn marks(name: &str) -> impl Iterator<Item = Mark> {
    let mark_at = |(start, _): (usize, char)| {
        let mut both_ways = SIDES.iter().flat_map(|&[left, right]| [(left, right), (right, left)]);
        let (own, opposite) = both_ways.find(|(own, _)| name[start..].starts_with(own))?;
        let (end, is_letter) = (start + own.len(), own.len() == 1);
        let follows_letter = name[..start].ends_with(char::is_alphabetic);
        let stands_alone = !is_letter || !name[end..].starts_with(char::is_alphabetic);
        let is_inside_word = matches!(own, "l" | "r") && follows_letter;
        (!is_inside_word).then_some(Mark { start, end, opposite, stands_alone })
    };
    name.char_indices().filter_map(mark_at).take(MOST_MARKS)
}

/// Replaces `out` with the name whose `marks` are swapped.
fn swap(out: &mut String, name: &str, marks: impl Iterator<Item = Mark>) -> Result<()> {
    out.clear();
    out.try_reserve(name.len() + MOST_MARKS).map_err(|_| ErrorKind::OutOfMemory)?;
    let mut copied = 0;
    for mark in marks {
        out.extend([&name[copied..mark.start], mark.opposite]);
        copied = mark.end;
    }
    out.push_str(&name[copied..]);
    Ok(())
}

/// The name without a final number such as `_09` or `.001`, which exporters add to make it unique.
fn stem(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(['_', '.']).unwrap_or(name)
}

/// The joints, sorted so that the children of one parent can be searched by name.
struct Children<'a> {
    skeleton: &'a Skeleton,
    names: &'a Names,
    sorted: Vec<usize>,
}

impl<'a> Children<'a> {
    fn new(skeleton: &'a Skeleton, names: &'a Names) -> Result<Self> {
        let all = Self { skeleton, names, sorted: Vec::new() };
        Ok(Self {
            sorted: sorted_indices(names.len(), &|a, b| all.key(a).cmp(&all.key(b)))?,
            ..all
        })
    }

    fn key(&self, joint: usize) -> (Option<usize>, &'a str, &'a str) {
        let name = self.names.at(joint);
        (self.skeleton.parent(joint), stem(name), name)
    }

    /// The child of `parent` that has this name, or else its only child that has the same stem.
    fn find(&self, parent: Option<usize>, name: &str) -> Option<usize> {
        let from = |name_from| {
            let key = (parent, stem(name), name_from);
            let first = self.sorted.partition_point(|&joint| self.key(joint) < key);
            self.sorted[first..].iter().copied().take_while(move |&joint| {
                let (own_parent, own_stem, _) = self.key(joint);
                (own_parent, own_stem) == (key.0, key.1)
            })
        };
        let mut alike = from("");
        let only = alike.next().filter(|_| alike.next().is_none());
        from(name).next().filter(|&joint| self.names.at(joint) == name).or(only)
    }

    /// The child of `parent` that is named as the opposite of `joint`. Each mark is tried alone,
    /// and then all that stand alone together, for names such as `L_hand_left`.
    fn opposite(
        &self,
        joint: usize,
        parent: Option<usize>,
        swapped: &mut String,
    ) -> Result<Option<usize>> {
        let name = self.names.at(joint);
        for mark in marks(name) {
            swap(swapped, name, [mark].into_iter())?;
            if let found @ Some(_) = self.find(parent, swapped) {
                return Ok(found);
            }
        }
        swap(swapped, name, marks(name).filter(|mark| mark.stands_alone))?;
        Ok(self.find(parent, swapped))
    }
}

pub fn by_name(skeleton: &Skeleton, names: &Names) -> Result<Vec<u32>> {
    let (children, swapped) = (Children::new(skeleton, names)?, &mut String::new());
    let mut partners = try_collect(0..names.len() as u32)?;
    // Shallow joints come first, so both parents have their partners before a pair is made.
    for joint in skeleton.links().iter().map(|link| usize::from(link.joint)) {
        let parent = skeleton.parent(joint);
        let across = parent.map(|parent| partners[parent] as usize);
        if let Some(other) = children.opposite(joint, across, swapped)?
            && other < joint
            && children.opposite(other, parent, swapped)? == Some(joint)
        {
            partners.swap(joint, other);
        }
    }
    Ok(partners)
}

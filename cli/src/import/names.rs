//! Making a file's names fit for looking things up.

use std::collections::{HashMap, HashSet};

/// Longer names are cut here, which leaves room for a number within a rig's limit.
const MOST_BYTES: usize = 2000;

/// A name that a rig can store: of limited length, and without a zero byte.
pub fn storable(name: &str) -> String {
    name[..name.floor_char_boundary(MOST_BYTES)].replace('\0', "")
}

/// Makes the names [`storable`], and numbers the repeats as `Head_2`, `Head_3` and so on. Of those
/// that share a name, the first that `has_priority` keeps it, or else the first.
pub fn make_unique(names: &mut [String], has_priority: &dyn Fn(usize) -> bool) {
    names.iter_mut().for_each(|name| *name = storable(name));
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by_key(|&index| !has_priority(index));
    let (mut taken, mut next_numbers) = (HashSet::new(), HashMap::new());
    order.retain(|&index| !taken.insert(names[index].clone()));
    for repeat in order {
        let name = std::mem::take(&mut names[repeat]);
        let number = next_numbers.entry(name.clone()).or_insert(1);
        names[repeat] = loop {
            *number += 1;
            let numbered = format!("{name}_{number}");
            if taken.insert(numbered.clone()) {
                break numbered;
            }
        };
    }
}

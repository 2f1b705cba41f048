//! Which keys shape a segment.

/// From one key to the next.
#[derive(Clone, Copy)]
pub struct Segment {
    pub keys: [usize; 2],
    pub duration: f64,
}

/// A segment beside another.
#[derive(Clone, Copy)]
pub struct Neighbour {
    pub segment: Segment,
    /// Whether it is across the seam of a loop, so that only the change between its keys applies.
    pub over_seam: bool,
}

/// A segment and its two neighbours, which together shape a cubic.
#[derive(Clone, Copy)]
pub struct Stencil {
    pub before: Option<Neighbour>,
    pub own: Segment,
    pub after: Option<Neighbour>,
}

impl Stencil {
    /// The stencil of a track that has one key.
    pub fn of_one(key: usize) -> Self {
        Self { before: None, own: Segment { keys: [key; 2], duration: 0.0 }, after: None }
    }

    /// The stencil of the segment that starts at key `at`, among keys 0 to `last`.
    #[inline]
    pub fn new(at: usize, last: usize, loops: bool, duration: impl Fn(usize) -> f64) -> Self {
        if last == 0 {
            return Self::of_one(0);
        }
        let segment = |at: usize| Segment { keys: [at, at + 1], duration: duration(at) };
        let beside = [at.checked_sub(1), Some(at + 1).filter(|&next| next < last)];
        Self::among(at, beside, loops.then_some([last - 1, 0]), segment)
    }

    /// Builds a stencil from the first key of each segment: `at` for its own, and `beside` for its
    /// neighbours. In a loop, `seam` gives the last and first segments, which replace a missing
    /// neighbour.
    #[inline]
    pub fn among(
        at: usize,
        beside: [Option<usize>; 2],
        seam: Option<[usize; 2]>,
        segment: impl Fn(usize) -> Segment,
    ) -> Self {
        let neighbour = |side: usize| {
            let start = beside[side].or(seam.map(|ends| ends[side]))?;
            Some(Neighbour { segment: segment(start), over_seam: beside[side].is_none() })
        };
        Self { before: neighbour(0), own: segment(at), after: neighbour(1) }
    }

    /// Whether `test` holds for any key that shapes the segment.
    pub fn has_key(&self, test: impl Fn(usize) -> bool) -> bool {
        let beside = [self.before, self.after].into_iter().flatten().map(|side| side.segment);
        beside.chain([self.own]).flat_map(|segment| segment.keys).any(test)
    }

    /// The durations of the three segments, with 0 for one that is missing.
    #[inline]
    pub fn durations(&self) -> [f64; 3] {
        let duration = |side: Option<Neighbour>| side.map_or(0.0, |side| side.segment.duration);
        [duration(self.before), self.own.duration, duration(self.after)]
    }
}

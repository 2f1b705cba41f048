//! Memory of poses: index views, scratch, and the hand-over between joints and characters.

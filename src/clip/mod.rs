//! Animation clips, and sampling them.

//! What is learned from motion: joint limits, blend spaces and eigenpostures.

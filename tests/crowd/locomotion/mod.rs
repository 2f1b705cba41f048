//! Weights, phases, blended root motion and closed loops.

mod phases;
mod seams;
mod weights;

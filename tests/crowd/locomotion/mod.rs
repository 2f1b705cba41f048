//! Weights, phases, blended root motion and closed loops.

mod directions;
mod footfalls;
mod phases;
mod seams;
mod speeds;
mod symmetry;
mod triangles;
mod weights;

//! Skeletons, poses, layers and forward kinematics.

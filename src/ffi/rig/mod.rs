//! Skeletons, clips, layers, kinematics and two-bone IK in C.

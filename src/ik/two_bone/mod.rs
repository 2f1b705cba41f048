//! Two-bone IK.

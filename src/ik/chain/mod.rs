//! IK on chains of any length.

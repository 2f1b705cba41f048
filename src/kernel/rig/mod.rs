//! Formulas for rigid transforms and two-bone IK.

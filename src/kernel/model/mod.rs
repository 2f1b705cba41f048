//! Formulas for learned models and chain IK.

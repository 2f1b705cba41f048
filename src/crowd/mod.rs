//! A whole frame of a crowd, from sampling to skinning.

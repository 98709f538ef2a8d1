//! The code that computes the problems' fitness quickly.

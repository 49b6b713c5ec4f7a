//! Making, importing and checking questions and their evidence.

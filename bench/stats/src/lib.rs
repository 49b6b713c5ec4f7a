//! Statistics as pure functions over numbers.

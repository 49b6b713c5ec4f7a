//! A study's stored files: lock, questions, plans and records, with grading and checkouts.

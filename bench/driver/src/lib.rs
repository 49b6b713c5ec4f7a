//! Runs a plan: schedule, sessions, records, budget and resume.

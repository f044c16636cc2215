//! Saved sessions.

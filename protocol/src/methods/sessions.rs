//! Saved sessions.

messages! {}

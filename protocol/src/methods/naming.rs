//! Names for sessions and windows.

messages! {}

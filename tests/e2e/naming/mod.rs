//! Names for sessions and windows.

//! Unread marks, and the way to whoever needs you.

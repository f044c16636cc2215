//! Talking to a live Pi through its extension.

messages! {}

//! Bringing back interrupted Pis.

messages! {}

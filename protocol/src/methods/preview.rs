//! What a Pi's pane shows.

messages! {}

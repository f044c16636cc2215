//! Faults of every kind, at random.

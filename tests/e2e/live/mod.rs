//! The live list, under faults.

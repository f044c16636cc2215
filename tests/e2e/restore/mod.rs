//! Bringing back interrupted Pis.

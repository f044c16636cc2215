//! The two dashboards.

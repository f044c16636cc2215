//! What the full screens share: the dashboard, the sidebar and the review.

pub mod acting;
pub mod list;
pub mod pager;
pub mod widgets;
pub mod worker;

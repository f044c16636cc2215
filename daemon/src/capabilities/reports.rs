//! Takes the state that an agent sends ahead of its file.

use std::rc::Rc;

use pictl_protocol::methods::Done;
use pictl_protocol::methods::instances::ReportState;
use pictl_protocol::record::{self, RecordError};
use pictl_protocol::rpc::{Error, ErrorKind};

use crate::live_list::LiveList;
use crate::server::{Call, Router};

pub fn serve(router: &mut Router, live_list: &Rc<LiveList>) {
    router.on(live_list, report);
}

/// A record is held to the same rules as when it comes by file.
async fn report(live_list: &Rc<LiveList>, call: &Call, report: ReportState) -> Result<Done, Error> {
    if report.record.v > record::VERSION {
        let cause = RecordError::Newer(report.record.v);
        return Err(Error::new(ErrorKind::InvalidParams, format!("the record {cause}")));
    }
    let is_too_long = |bytes: usize| bytes as u64 > record::MAX_BYTES;
    // The record is measured apart from its detail only if the two together are too long.
    if is_too_long(call.params_bytes) && serde_json::to_vec(&report.record).is_ok_and(|json| is_too_long(json.len())) {
        return Err(Error::new(ErrorKind::TooLarge, "the record is over 64 KiB; shorten its names and paths"));
    }
    live_list.apply_report(report);
    Ok(Done {})
}

//! Talking to a live Pi through its link.
//!
//! The daemon only relays. Queued messages, receipts and the conversation stay in the Pi, so a
//! restart loses none of them, and a viewer that is slow to read is only asked for less often.

mod read;
mod send;

use std::rc::Rc;

use super::link::Links;
use crate::live_list::LiveList;
use crate::server::Router;

struct Talk {
    live_list: Rc<LiveList>,
    links: Rc<Links>,
}

pub fn serve(router: &mut Router, live_list: &Rc<LiveList>, links: &Rc<Links>) {
    let talk = Rc::new(Talk { live_list: live_list.clone(), links: links.clone() });
    router.on(&talk, send::send);
    router.on(&talk, send::receipt);
    router.on(&talk, send::take_back);
    router.on(&talk, send::interrupt);
    router.on(&talk, read::read);
    router.on(&talk, read::wait);
    router.on(&talk, read::attach);
}

//! Talking to a live Pi through its extension.

#![allow(unused)]

use std::rc::Rc;

use pictl_protocol::home::Home;

use crate::fleet::Fleet;
use crate::server::Router;
use crate::settings::Settings;

pub struct Links;

pub fn serve(router: &mut Router, fleet: &Rc<Fleet>) -> Rc<Links> {
    Rc::new(Links)
}

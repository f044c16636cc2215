//! Unread marks, and the way to whoever needs you.

#![allow(unused)]

use std::rc::Rc;

use pictl_protocol::home::Home;

use crate::fleet::Fleet;
use crate::server::Router;
use crate::settings::Settings;

pub fn serve(router: &mut Router, home: &Home, fleet: &Rc<Fleet>, settings: &Rc<Settings>) {}

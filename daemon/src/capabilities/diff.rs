//! What a Pi has changed. The Pi says what its base is, so that a diff agrees with its row.

use std::path::Path;
use std::rc::Rc;
use std::sync::LazyLock;

use pictl_os::git::{self, ScratchIndex};
use pictl_os::subprocess::{self, Failure};
use pictl_protocol::methods::instances::{Caller, Diff, DiffBase, GetDiff};
use pictl_protocol::methods::link::LinkBase;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::sanitize_lines;
use regex::Regex;

use super::link::Links;
use crate::blocking::{Disk, blocking, read_paths};
use crate::live_list::{LiveList, TextMatch};
use crate::server::{Call, Router};
use crate::sources::hosts::Hosts;

/// An answer has to fit in a line that another machine's daemon will read.
const MAX_BYTES: usize = 6 * 1024 * 1024;

static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*m").expect("the pattern is valid"));

struct Diffs {
    live_list: Rc<LiveList>,
    hosts: Rc<Hosts>,
    links: Rc<Links>,
}

pub fn serve(router: &mut Router, live_list: &Rc<LiveList>, hosts: &Rc<Hosts>, links: &Rc<Links>) {
    router.on_read(&Rc::new(Diffs { live_list: live_list.clone(), hosts: hosts.clone(), links: links.clone() }), diff);
}

async fn diff(diffs: &Rc<Diffs>, _: &Call, request: GetDiff) -> Result<Diff, Error> {
    let row = diffs.live_list.resolve(&request.target, &request.caller, TextMatch::Anywhere).await?;
    let colour = request.colour;
    let mut diff = match diffs.hosts.remote(&row)? {
        Some(remote) => {
            let theirs = GetDiff { target: remote.target(), caller: Caller::default(), ..request };
            Diff { id: row.id.clone(), host: row.host.clone(), ..remote.call_slow(&theirs).await? }
        }
        None => {
            let compared = diffs.links.call_once(&row.id, |_| LinkBase {}).await?;
            let diff = Diff { id: row.id.clone(), host: None, compared, text: String::new(), truncated: false };
            read_paths(move |disk| with_text(disk, diff.clone(), &request)).await?
        }
    };
    if colour {
        diff.text = blocking(move || sanitize_between_colours(&diff.text)).await;
    }
    Ok(diff)
}

fn with_text(disk: &Disk, diff: Diff, request: &GetDiff) -> Result<Diff, Error> {
    let max_bytes = request.max_bytes.unwrap_or(MAX_BYTES).min(MAX_BYTES);
    if max_bytes == 0 {
        return Ok(Diff { truncated: true, ..diff });
    }
    let mut text = run_git(disk, &diff.compared, request, max_bytes + 1).map_err(|failure| {
        Error::new(ErrorKind::Storage, format!("git cannot compare {}: {failure}", diff.compared.folder))
    })?;
    let length = length_that_fits(&text, max_bytes);
    let truncated = length < text.len();
    text.truncate(length);
    Ok(Diff { text, truncated, ..diff })
}

#[expect(clippy::disallowed_methods, reason = "the folder has just answered, and git has a deadline")]
fn run_git(disk: &Disk, compared: &DiffBase, request: &GetDiff, max_bytes: usize) -> Result<String, Failure> {
    let stat = request.width.map_or("--stat".into(), |width| format!("--stat={width}"));
    let options = [if request.stat { &stat } else { "--patch" }, if request.colour { "--color" } else { "--no-color" }];
    let folder = Path::new(&compared.folder);
    disk.check_answers(folder)?;
    let index = ScratchIndex::of(folder)?;
    // This also fails if the caller has gone meanwhile.
    disk.check_answers(folder)?;
    subprocess::run_cut(&mut index.diff(&compared.base, &options), &[], git::TIMEOUT, max_bytes)
}

/// The length of the whole lines that take no more than `max_bytes` as JSON.
fn length_that_fits(text: &str, max_bytes: usize) -> usize {
    let mut used = 0;
    let fits = |line: &&str| {
        used += line.bytes().map(json_length).sum::<usize>();
        used <= max_bytes
    };
    text.split_inclusive('\n').take_while(fits).map(str::len).sum()
}

fn json_length(byte: u8) -> usize {
    match byte {
        b'"' | b'\\' | b'\n' | b'\t' | b'\r' => 2,
        ..b' ' => 6,
        _ => 1,
    }
}

/// Unlike a terminal's parser, this hides nothing: an escape in a file must not swallow the lines after it.
fn sanitize_between_colours(text: &str) -> String {
    let colours = COLOUR.find_iter(text).map(|colour| colour.as_str()).chain([""]);
    COLOUR.split(text).zip(colours).map(|(between, colour)| sanitize_lines(between) + colour).collect()
}

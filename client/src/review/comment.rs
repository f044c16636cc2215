//! A comment, and the one prompt that all of them become.

use std::ops::Range;
use std::sync::Arc;

use pictl_protocol::ids::{InstanceId, MessageId};
use pictl_protocol::text::sanitize_lines;
use serde::{Deserialize, Serialize};

use super::anchor::Anchor;
use super::file::File;

/// Of a longer range, the prompt quotes both ends.
const MAX_QUOTED: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comment {
    pub id: String,
    pub text: String,
    /// `None` for a comment on the work as a whole.
    pub path: Option<String>,
    /// `None` for one on a whole file.
    pub anchor: Option<Anchor>,
    /// The message that has it, while that is in the agent's queue.
    pub queued: Option<Queued>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Queued {
    pub agent: InstanceId,
    pub message: MessageId,
}

/// Where a comment belongs in a diff.
#[derive(Clone, Default)]
pub struct Placed {
    /// `None` if its file is not there.
    pub file: Option<usize>,
    /// `None` if its lines are not.
    pub lines: Option<Range<usize>>,
}

impl Comment {
    pub fn new(path: Option<String>, anchor: Option<Anchor>) -> Self {
        Self { id: MessageId::random().to_string(), text: String::new(), path, anchor, queued: None }
    }

    pub fn place_in(&self, files: &[Arc<File>]) -> Placed {
        let Some(path) = &self.path else { return Placed::default() };
        let by_path = files.iter().position(|file| file.path() == path);
        let file = by_path.or_else(|| files.iter().position(|file| file.is_called(path)));
        Placed { file, lines: file.zip(self.anchor.as_ref()).and_then(|(file, anchor)| anchor.find(&files[file])) }
    }

    /// Such as `12-14`, as they are now, or else as they were.
    pub fn numbers(&self, files: &[Arc<File>], placed: &Placed) -> Option<String> {
        let anchor = self.anchor.as_ref()?;
        let found = placed.file.zip(placed.lines.as_ref()).map(|(file, lines)| &files[file].lines[lines.start]);
        let first = found.map_or(anchor.line, |line| line.new);
        let has_several = anchor.length() > 1 && !anchor.is_removed();
        Some(if has_several { format!("{first}-{}", first + anchor.length() - 1) } else { first.to_string() })
    }

    /// Such as `src/upload.js:12-14`.
    pub fn place(&self, files: &[Arc<File>], placed: &Placed) -> Option<String> {
        let path = placed.file.map(|file| files[file].path()).or(self.path.as_deref())?;
        Some(self.numbers(files, placed).map_or(path.into(), |numbers| format!("{path}:{numbers}")))
    }
}

/// Those on the whole work come first, and the others in the order of the diff.
pub fn prompt(comments: &[Comment], files: &[Arc<File>]) -> String {
    let (general, mut placed): (Vec<_>, Vec<_>) = comments
        .iter()
        .map(|comment| (comment, comment.place_in(files)))
        .partition(|(comment, _)| comment.path.is_none());
    placed.sort_by_key(|(comment, _)| (&comment.path, comment.anchor.as_ref().map(|anchor| anchor.line)));
    let opening = (!placed.is_empty()).then(|| "I have reviewed your changes. Please address each comment.".to_owned());
    let general = general.iter().map(|(comment, _)| comment.text.clone());
    let entries = placed.iter().map(|(comment, placed)| entry(comment, files, placed));
    opening.into_iter().chain(general).chain(entries).collect::<Vec<_>>().join("\n\n")
}

fn entry(comment: &Comment, files: &[Arc<File>], placed: &Placed) -> String {
    let place = comment.place(files, placed).unwrap_or_default();
    let Some(anchor) = &comment.anchor else { return format!("## {place}\n{}", comment.text) };
    let remark = match placed.lines {
        None => " (as it was when I commented; it may have changed since)",
        Some(_) if anchor.is_removed() => " (removed from above this line)",
        Some(_) => "",
    };
    let mut quote = anchor.quote.clone();
    if quote.len() > MAX_QUOTED {
        quote.splice(MAX_QUOTED / 2..quote.len() - MAX_QUOTED / 2, [" …".into()]);
    }
    let quote = sanitize_lines(&quote.join("\n"));
    let longest_run = quote.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("## {place}{remark}\n{fence}diff\n{quote}\n{fence}\n{}", comment.text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_prompt_has_each_path_line_and_quote_even_if_the_line_has_gone() {
        let then = File::between("old title\nkept\n", "kept\n```sh\nnpm install\nwrong line\n", 3);
        let on = |lines: Option<Range<usize>>, text: &str| Comment {
            text: text.into(),
            ..Comment::new(Some("a.rs".into()), lines.map(|lines| Anchor::at(&then, lines)))
        };
        let general = Comment { text: "Add a test.".into(), ..Comment::new(None, None) };
        let comments = [on(Some(4..5), "Why?"), on(Some(2..4), "Use ci."), on(Some(0..1), "Keep it."), general];
        let now = Arc::new(File::between("old title\nkept\n", "kept\nnew\n```sh\nnpm install\n", 3));
        let expected = "I have reviewed your changes. Please address each comment.\n\nAdd a test.\n\n\
            ## a.rs\nRename it.\n\n\
            ## a.rs:1 (removed from above this line)\n```diff\n-old title\n```\nKeep it.\n\n\
            ## a.rs:3-4\n````diff\n+```sh\n+npm install\n````\nUse ci.\n\n\
            ## a.rs:4 (as it was when I commented; it may have changed since)\n```diff\n+wrong line\n```\nWhy?";
        assert_eq!(prompt(&[&comments[..], &[on(None, "Rename it.")]].concat(), &[now]), expected);
    }
}

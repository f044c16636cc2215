//! Our entry in the list `plugin` of an agent's settings, which are JSON with comments. Pure.
//!
//! All else in that file stays as it is, comments too. Only an object on one line is spread over several, to gain the list.

use anyhow::Context;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstRootNode};
use serde::{Deserialize, Serialize};

const KEY: &str = "plugin";
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// How much had to be added for the entry, and so is taken out with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Addition {
    #[default]
    Entry,
    List,
    /// The file had at most comments.
    Object,
    File,
}

pub fn has_entry(entry: &str, text: &str) -> anyhow::Result<bool> {
    Ok(!our_entries(KEY, entry, &parse(text)?).is_empty())
}

/// The text without the entry, which the agent has copied into its list `key`. `None` if there is none to be found.
pub fn without_copy(key: &str, entry: &str, text: &str) -> Option<String> {
    let root = parse(text).ok()?;
    let copies = Some(our_entries(key, entry, &root)).filter(|copies| !copies.is_empty())?;
    copies.into_iter().for_each(CstNode::remove);
    Some(print(&root, text))
}

/// `text` is `None` if there is no such file.
pub fn with_entry(entry: &str, text: Option<&str>) -> anyhow::Result<(String, Addition)> {
    let root = parse(text.unwrap_or("{}\n"))?;
    if root.value().is_none() {
        return Ok((format!("{}{}", text.unwrap_or_default(), whole_object(entry)?), Addition::Object));
    }
    let settings = root.object_value_or_create().context("it is not a JSON object")?;
    let added = match (text, settings.get(KEY)) {
        (None, _) => Addition::File,
        (Some(_), None) => Addition::List,
        (Some(_), Some(_)) => Addition::Entry,
    };
    let list = settings.array_value_or_create(KEY).context("its `plugin` is not a list")?;
    list.append(CstInputValue::String(entry.into()));
    Ok((print(&root, text.unwrap_or_default()), added))
}

/// `None` if the file was made for the entry, and holds nothing else.
pub fn without_entry(entry: &str, text: &str, added: Addition) -> anyhow::Result<Option<String>> {
    if added == Addition::File && text == with_entry(entry, None)?.0 {
        return Ok(None);
    }
    if let (Addition::Object, Some(before)) = (added, text.strip_suffix(&whole_object(entry)?)) {
        return Ok(Some(before.into()));
    }
    let root = parse(text)?;
    our_entries(KEY, entry, &root).into_iter().for_each(CstNode::remove);
    let list = root.object_value().and_then(|settings| settings.get(KEY));
    let is_bare = |list: String| list.chars().all(|c| c.is_whitespace() || "[]".contains(c));
    let unused =
        list.filter(|list| added != Addition::Entry && list.value().is_some_and(|list| is_bare(list.to_string())));
    if let Some(list) = unused {
        list.remove();
    }
    Ok(Some(print(&root, text)))
}

/// Settings that have only the entry. They begin a new line, because a comment may be before them.
fn whole_object(entry: &str) -> anyhow::Result<String> {
    Ok(format!("\n{}", with_entry(entry, None)?.0))
}

fn our_entries(key: &str, entry: &str, root: &CstRootNode) -> Vec<CstNode> {
    let list = root.object_value().and_then(|settings| settings.array_value(key));
    let is_ours = |listed: &CstNode| {
        listed.as_string_lit().is_some_and(|text| text.decoded_value().is_ok_and(|path| path == entry))
    };
    list.map(|list| list.elements()).unwrap_or_default().into_iter().filter(is_ours).collect()
}

fn parse(text: &str) -> anyhow::Result<CstRootNode> {
    Ok(CstRootNode::parse(text.trim_start_matches(BYTE_ORDER_MARK), &ParseOptions::default())?)
}

fn print(root: &CstRootNode, original: &str) -> String {
    let mark = if original.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
    format!("{mark}{root}")
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENTRY: &str = "./pictl/index.ts";

    #[test]
    fn adding_and_removing_the_entry_gives_back_every_byte() {
        for text in [
            "{\n  // mine\n  \"theme\": \"dark\" // late\n}\n",
            "{\n  \"plugin\": [\n    \"a\", // first\n    [\"b\", {\"x\": 1}] /* last */\n  ],\n}\n",
            "{\n  \"plugin\": [\n    \"a\",\n    // \"off\",\n  ]\n}\n",
            "\u{feff}{\r\n\t\"plugin\": [\"a\"],\r\n\t\"theme\": \"dark\"\r\n}\r\n",
            "{\n  \"plugin\": []\n}\n",
            "{\"plugin\":[\"a\"]}",
            "{}\n",
            "",
            "\n",
            "// nothing yet\n",
            "// nothing yet",
        ] {
            let (changed, added) = with_entry(ENTRY, Some(text)).unwrap();
            assert!(has_entry(ENTRY, &changed).unwrap() && !has_entry(ENTRY, text).unwrap(), "{changed}");
            assert_eq!(without_entry(ENTRY, &changed, added).unwrap().as_deref(), Some(text), "{changed}");
        }
    }

    #[test]
    fn a_file_that_was_made_for_the_entry_goes_with_it_unless_it_has_gained_more() {
        let (made, added) = with_entry(ENTRY, None).unwrap();
        assert_eq!(without_entry(ENTRY, &made, added).unwrap(), None);
        let kept = without_entry(ENTRY, &made.replacen('{', "{\n  \"theme\": \"dark\",", 1), added).unwrap();
        assert_eq!(kept.as_deref(), Some("{\n  \"theme\": \"dark\"\n}\n"));
    }

    #[test]
    fn a_file_of_another_shape_is_refused() {
        for text in ["[]", "{\"plugin\": \"a\"}", "{\"theme\": "] {
            assert!(with_entry(ENTRY, Some(text)).is_err(), "{text}");
        }
    }
}

//! Where everyone's work is, read with plain git. Work is made of tokens such as `tok12`, of which each is written once.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

pub type Tokens = BTreeSet<String>;

/// It prints a line `@KIND NAME` before each part.
const READ_ALL: &str = r#"set +e; export GIT_OPTIONAL_LOCKS=0
echo @stash; git stash list --format=%H
git for-each-ref --format='%(objectname) %(refname:lstrip=2)' refs/heads | while read -r commit name; do
    echo "@branch $name"; echo $commit; git grep -h tok $commit
done
git worktree list --porcelain | sed -n 's/^worktree //p' | while read -r top; do
    cd "$top" || continue
    echo "@disk ${top##*/}"; grep -rh --exclude=.git --exclude-dir=.git tok .
    echo @index; git grep --cached -h tok
    echo @ignored; git ls-files --others --ignored --exclude-standard | xargs cat /dev/null
    echo @status; git status --porcelain --untracked-files=all --no-renames
    echo @head; git symbolic-ref -q --short HEAD || git rev-parse HEAD
    rebase=$(git rev-parse --git-path rebase-merge)
    echo @rebase; [ ! -d "$rebase" ] || cksum "$rebase"/*
    echo @autostash; [ ! -e "$rebase/autostash" ] || git grep -h tok $(cat "$rebase/autostash")
done 2>/dev/null; true"#;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checkout {
    pub disk: Tokens,
    pub index: Tokens,
    pub ignored: Tokens,
    /// What an open rebase has set aside.
    pub autostash: Tokens,
    pub status: BTreeSet<String>,
    /// Its branch, or else its commit.
    pub head: String,
    /// The files of its open rebase.
    pub rebase: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    pub commit: String,
    pub tokens: Tokens,
}

#[derive(Clone, Debug, Default)]
pub struct Holdings {
    pub stash: String,
    pub branches: BTreeMap<String, Branch>,
    /// By the names of their folders.
    pub checkouts: BTreeMap<String, Checkout>,
}

impl Holdings {
    pub fn of(shop: &Shop) -> Self {
        let (mut all, mut folder) = (Self::default(), "");
        let printed = shop.sh("app", READ_ALL);
        for part in printed.split('@').skip(1) {
            let (title, text) = part.split_once('\n').unwrap_or((part, ""));
            let (kind, name) = title.split_once(' ').unwrap_or((title, ""));
            let tokens = text.split_whitespace().filter(|word| word.starts_with("tok")).map(String::from).collect();
            let first_line = text.lines().next().unwrap_or_default().to_owned();
            match (kind, all.checkouts.get_mut(folder)) {
                ("stash", _) => all.stash = text.into(),
                ("branch", _) => drop(all.branches.insert(name.into(), Branch { commit: first_line, tokens })),
                ("disk", _) => {
                    folder = name;
                    all.checkouts.insert(name.into(), Checkout { disk: tokens, ..Checkout::default() });
                }
                ("index", Some(checkout)) => checkout.index = tokens,
                ("ignored", Some(checkout)) => checkout.ignored = tokens,
                ("autostash", Some(checkout)) => checkout.autostash = tokens,
                ("status", Some(checkout)) => checkout.status = text.lines().map(String::from).collect(),
                ("head", Some(checkout)) => checkout.head = first_line,
                ("rebase", Some(checkout)) => checkout.rebase = text.into(),
                _ => panic!("cannot read {printed}"),
            }
        }
        all
    }

    /// None, if there is no such branch.
    pub fn on(&self, branch: &str) -> Tokens {
        self.branches.get(branch).map(|branch| branch.tokens.clone()).unwrap_or_default()
    }

    /// Those that are in a checkout, or in the files of a branch.
    pub fn tokens(&self) -> Tokens {
        let committed = self.branches.values().flat_map(|branch| branch.tokens.clone());
        self.checkouts.values().flat_map(Checkout::tokens).chain(committed).collect()
    }
}

impl Checkout {
    pub fn tokens(&self) -> Tokens {
        &(&self.disk | &self.index) | &self.autostash
    }

    /// Whether it has all the files and staged changes of `earlier`.
    pub fn has_all_of(&self, earlier: &Self) -> bool {
        self.disk.is_superset(&earlier.disk)
            && self.index.is_superset(&earlier.index)
            && self.status.is_superset(&earlier.status)
    }
}

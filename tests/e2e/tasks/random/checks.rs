//! What must hold after each command, whether it was killed or ran to its end.

use super::holdings::Tokens;
use super::*;

/// Only these two files can have changes of several checkouts.
const CONFLICTS: [&str; 3] = ["in src/old;", "in .env;", "in .env, src/old;"];

impl World {
    /// Runs the command to its end. It must do all of its job, or else name something that really is in the way.
    pub fn finish(&mut self, order: &Order) {
        let (before, command) = (self.now.clone(), self.command(order));
        let output = self.shop.run(self.shop.command("sh").args(["-c", &command]));
        eprintln!("{command}: {} {}", output.code, output.stderr.trim());
        self.shop.connect();
        self.check_nothing_is_lost(order);
        for (position, folder) in order.targets.iter().enumerate() {
            let (now, task) = (&self.now, &self.tasks[folder]);
            let is_gone = !now.branches.contains_key(&task.branch) && !self.shop.place(folder).exists();
            let is_done = match order.verb {
                Verb::Land => {
                    let has_landed =
                        (&now.on("main") | &now.on(self.parent_branch(task))).is_superset(&before.on(&task.branch));
                    has_landed && (is_gone || order.options.contains(&"--keep"))
                }
                Verb::Discard => is_gone,
                Verb::Close => !self.shop.place(folder).exists(),
                Verb::Resume => output.code == 0 && now.checkouts.contains_key(folder),
            };
            let said = match order.verb {
                Verb::Land => serde_json::from_str::<Value>(&output.stdout).unwrap()[position].to_string(),
                _ => output.stderr.clone(),
            };
            eprintln!("  {folder} is {}: {:?}", if is_done { "done" } else { "refused" }, order.verb);
            assert!(
                is_done || self.excuses(&before, folder).iter().any(|words| said.contains(words)),
                "{folder}: {said}"
            );
            if order.verb == Verb::Resume
                && let Some(owed) = self.tasks.get_mut(folder).unwrap().discarded.take()
            {
                let back = &self.now.checkouts[folder];
                assert!(
                    back.has_all_of(&owed) && back.tokens().is_superset(&owed.tokens()),
                    "{owed:?} came back as {back:?}"
                );
            }
        }
    }

    fn parent_branch(&self, task: &Task) -> &str {
        task.parent.as_ref().map_or("main", |parent| &self.tasks[parent].branch)
    }

    /// The words of each refusal that would be true.
    fn excuses(&self, before: &Holdings, folder: &str) -> Vec<&'static str> {
        let own = before.checkouts.get(folder).cloned().unwrap_or_default();
        let anywhere = |has: fn(&Checkout) -> bool| before.checkouts.values().any(has);
        let has_child = self
            .tasks
            .values()
            .any(|other| other.parent.as_deref() == Some(folder) && before.branches.contains_key(&other.branch));
        let excuses = [
            // Its parent's commits may have been rewritten since it took them.
            ("commits that are not its own", self.tasks[folder].parent.is_some()),
            ("uncommitted", !own.status.is_empty()),
            ("--yes", !own.ignored.is_empty() || self.tasks[folder].may_be_half_made),
            ("is under way", anywhere(|checkout| !checkout.rebase.is_empty())),
            ("would be overwritten", anywhere(|checkout| !checkout.ignored.is_empty() || !checkout.status.is_empty())),
            ("was started on", has_child),
        ];
        excuses.into_iter().filter(|(_, is_true)| *is_true).map(|(words, _)| words).chain(CONFLICTS).collect()
    }

    pub fn check_nothing_is_lost(&mut self, order: &Order) {
        let before = std::mem::replace(&mut self.now, Holdings::of(&self.shop));
        let mut may_go = Tokens::new();
        for folder in &order.targets {
            let in_bases = &before.on("main") | &before.on(self.parent_branch(&self.tasks[folder]));
            let (task, own) = (self.tasks.get_mut(folder).unwrap(), before.checkouts.get(folder));
            let mut own = own.cloned().unwrap_or_default();
            let has_lost_folder = before.checkouts.contains_key(folder) && !self.now.checkouts.contains_key(folder);
            task.is_over |=
                has_lost_folder && order.verb == Verb::Close && before.on(&task.branch).is_subset(&in_bases);
            if has_lost_folder && order.options.contains(&"--yes") {
                may_go.extend(own.ignored.clone());
                own.disk = &own.disk - &own.ignored;
            }
            if order.verb == Verb::Discard && (has_lost_folder || !self.now.branches.contains_key(&task.branch)) {
                // Its files come back on the branch, and not in the middle of the rebase.
                own.status.retain(|_| own.rebase.is_empty());
                own.autostash.extend(before.on(&task.branch));
                may_go.extend(own.tokens());
                task.discarded.get_or_insert(own);
            }
        }
        let Self { shop, now, tasks, .. } = &*self;
        let lost = &(&before.tokens() - &now.tokens()) - &may_go;
        assert!(lost.is_empty(), "{lost:?} are lost");
        assert_eq!(now.stash, before.stash);
        let tips: Vec<_> = before.branches.values().map(|branch| branch.commit.as_str()).collect();
        assert_eq!(
            shop.sh("app", &format!("git log --oneline {} --not --all", tips.join(" "))),
            "",
            "no ref has these"
        );

        for (folder, was) in &before.checkouts {
            let is_target = order.targets.contains(folder);
            let Some(is) = now.checkouts.get(folder) else {
                assert!(is_target && !order.options.contains(&"--keep"), "{folder} has gone");
                continue;
            };
            let is_same =
                is.has_all_of(was) && (&is.status, &is.head, &is.rebase) == (&was.status, &was.head, &was.rebase);
            // A resume puts the staged version of a file on the disk first, and the unstaged one over it.
            let is_filled_now =
                is_target && tasks[folder].may_be_half_made && was.disk.is_subset(&(&is.disk | &is.index));
            assert!(is_same || is_filled_now, "{folder} was {was:?}, and is {is:?}");
        }
        let targets: Vec<_> = order.targets.iter().map(|folder| &tasks[folder]).collect();
        let bases: Vec<_> = targets.iter().flat_map(|task| ["main", self.parent_branch(task)]).collect();
        for (name, was) in before.branches.iter().filter(|(name, _)| targets.iter().all(|task| task.branch != **name)) {
            let is = now.branches.get(name).unwrap_or_else(|| panic!("the branch {name} has gone"));
            if is != was {
                assert!(order.verb == Verb::Land && bases.contains(&name.as_str()), "{name} has moved");
                assert!(is.tokens.is_superset(&was.tokens), "{name} was {was:?}, and is {is:?}");
                shop.sh("app", &format!("git merge-base --is-ancestor {} {}", was.commit, is.commit));
            }
        }
        for task in targets {
            let parent = self.parent_branch(task);
            let work = &(&before.on(&task.branch) - &before.on("main")) - &before.on(parent);
            for has in [now.on("main"), now.on(parent)] {
                assert!(work.is_subset(&has) || work.is_disjoint(&has), "a base has a part of {work:?}: {has:?}");
            }
        }
    }
}

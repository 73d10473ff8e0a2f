//! What `adopt` reports.

use std::collections::BTreeSet;

use super::decision::{Adoption, Verdict};
use crate::{
    deployed::dump,
    diagnostic::{count, printable},
    model::{IMPORTS_FILE, Role},
    render::{shell_word, table::table},
};

/// One unit's part in a run.
pub struct Outcome<'a> {
    pub adoption: &'a Adoption<'a>,
    /// Relative to the current folder.
    pub folder: String,
    /// Whether nothing is written, because the unit's overrides say otherwise.
    pub held_back: bool,
}

impl Outcome<'_> {
    pub fn is_complete(&self) -> bool {
        !self.held_back && self.adoption.is_complete()
    }
}

/// A file that someone wrote, made safe to print.
pub fn printable_file(content: &str) -> String {
    content
        .lines()
        .flat_map(|line| [printable(line), "\n".into()])
        .collect()
}

pub fn diff(name: &str, old: &str, new: &str) -> String {
    let name = printable(name);
    let mut diff = similar::TextDiff::configure();
    let diff = diff
        .timeout(std::time::Duration::from_secs(1))
        .diff_lines(old, new);
    format!(
        "{}\n",
        diff.unified_diff()
            .header(&name, &format!("{name} (as deployed)"))
    )
}

pub fn report(outcomes: &[Outcome<'_>], dry_run: bool) -> String {
    let rows: Vec<[String; 5]> = outcomes.iter().flat_map(rows).collect();
    let tally = |result: &str| rows.iter().filter(|row| row[3] == result).count();
    let (adopted, excluded, left) = (tally("adopted"), tally("excluded"), tally("left"));
    let mut sections = Vec::new();
    if !rows.is_empty() {
        sections.push(table(
            ["UNIT", "NETWORK", "HUB", "RESULT", "DETAIL"],
            rows.into_iter(),
        ));
    }

    let mut others = outcomes
        .iter()
        .flat_map(|outcome| {
            outcome.adoption.others.iter().map(|(network, peering)| {
                [
                    outcome.folder.clone(),
                    network.to_string(),
                    peering.name().to_owned(),
                    peering.remote.to_string(),
                ]
            })
        })
        .peekable();
    if others.peek().is_some() {
        let list = table(["UNIT", "NETWORK", "PEERING", "REMOTE VNET"], others);
        sections.push(format!(
            "No link stands for these peerings, so they are left alone:\n{list}"
        ));
    }
    let written = if dry_run { " Nothing was written." } else { "" };
    sections.push(format!(
        "{} adopted, {excluded} excluded, {left} left.{written}\n",
        count(adopted, "link")
    ));

    if left > 0 {
        sections.push(
            "Apply no unit that has a link left: its plan would create or change that link.\n"
                .to_owned(),
        );
    }

    let decisions = outcomes
        .iter()
        .flat_map(|outcome| &outcome.adoption.decisions);
    let missing: BTreeSet<&String> = decisions
        .flat_map(|decision| decision.verdict.missing_subscriptions())
        .collect();
    if !missing.is_empty() {
        let commands = missing
            .iter()
            .map(|id| format!("  {}\n", dump::command(id)));
        sections.push(format!(
            "Dump what is missing, and adopt again with all the dumps and `--overwrite`:\n{}",
            commands.collect::<Vec<_>>().concat()
        ));
    }
    let ready: Vec<_> = outcomes
        .iter()
        .filter(|outcome| outcome.is_complete() && outcome.adoption.imports().next().is_some())
        .collect();
    if let Some(first) = ready.first().filter(|_| !dry_run) {
        sections.push(next_steps(&first.folder, ready.len() - 1));
    }
    sections.join("\n")
}

fn rows(outcome: &Outcome<'_>) -> Vec<[String; 5]> {
    let row = |network: &str, hub: &str, (result, detail): (&str, String)| {
        [
            outcome.folder.clone(),
            network.to_owned(),
            hub.to_owned(),
            result.to_owned(),
            detail,
        ]
    };
    let decided = outcome.adoption.decisions.iter().map(|decision| {
        let result = match &decision.verdict {
            Verdict::Leave(obstacle) => {
                ("left", format!("{}; {}", obstacle.cause, obstacle.remedy))
            }
            Verdict::StaysExcluded(why) => ("excluded", why.clone()),
            _ if outcome.held_back => (
                "left",
                "the unit's overrides differ; read the diff, then pass `--overwrite`".to_owned(),
            ),
            Verdict::Exclude(_, why) => ("excluded", why.clone()),
            Verdict::Adopt { names, .. } => (
                "adopted",
                Role::BOTH
                    .map(|r| format!("{} {}", r.name(), r.pick(&names[0], &names[1])))
                    .join(", "),
            ),
        };
        row(
            &decision.pair.network.to_string(),
            &decision.pair.hub.name,
            result,
        )
    });
    let unseen = outcome.adoption.unseen.iter().map(|label| {
        let detail =
            "its block is out of sight; state its `region` and `vnet_name` under `networks`";
        row(label, "-", ("left", detail.to_owned()))
    });
    decided.chain(unseen).collect()
}

fn next_steps(folder: &str, more: usize) -> String {
    let others = if more == 0 {
        String::new()
    } else {
        format!("; then likewise in {}", count(more, "more unit"))
    };
    // Without the `./`, a folder that starts with `-` would be taken for a flag.
    let folder = shell_word(&if folder.starts_with('-') {
        format!("./{folder}")
    } else {
        folder.to_owned()
    });
    let cd = if folder == "." {
        String::new()
    } else {
        format!("  cd {}\n", printable(&folder))
    };
    format!(
        "Next, confirm that the plan only imports, and apply it{others}:\n  \
         genpeer lint\n{cd}  \
         terragrunt plan -out=adopt.tfplan\n  \
         terragrunt show -json adopt.tfplan | genpeer check-plan --empty - && terragrunt apply adopt.tfplan && rm {IMPORTS_FILE}\n"
    )
}

//! The Terraform code that a unit's `generate` blocks would write.

use crate::{
    diagnostic::{Diagnostic, Place},
    eval::Reason,
    model::Marker,
    read::{
        terraform::{self, GeneratedCode},
        terragrunt::{Contents, GeneratedFile, Terragrunt},
    },
};

#[derive(Default)]
pub struct Generated {
    pub code: Vec<GeneratedCode>,
    /// Set if some code that cannot be worked out holds a network, or overrides other files.
    pub holds_network: Option<Diagnostic>,
    /// Set if some such code could hold anything.
    pub may_hold_network: Option<Diagnostic>,
    /// The blocks whose code names a network, and cannot be worked out.
    pub unread_networks: Vec<Place>,
}

impl Generated {
    pub fn of(terragrunt: &Terragrunt<'_>) -> Self {
        let (files, others) = terragrunt.generated_files();
        let others =
            others.map(|reason| unknown(reason.place().unwrap_or(terragrunt.place()), &reason));
        let mut generated = Self {
            may_hold_network: others,
            ..Self::default()
        };
        for file in &files {
            generated.add(file);
        }
        generated
    }

    fn add(&mut self, file: &GeneratedFile<'_>) {
        let (path, is_disabled) = (file.path(), file.is_disabled());
        let name = path.as_deref().map(|path| path.trim_start_matches("./"));
        if matches!(is_disabled, Ok(true))
            || name.is_ok_and(|name| terraform::split(name, true).is_none())
        {
            return;
        }
        let (text, names_network, gap) = match file.contents() {
            Contents::Text(text) => (
                Some(text.clone()),
                text.contains(Marker::NETWORK_START),
                None,
            ),
            Contents::Unknown(reason, sketch) => {
                let is_vague =
                    sketch.is_open || (sketch.text.is_none() && sketch.may_hold_network());
                (
                    sketch.text.map(Into::into),
                    sketch.names_network,
                    is_vague.then_some(reason),
                )
            }
        };
        let settings = is_disabled
            .and(path.clone())
            .and_then(|_| file.yields_to_existing());
        let gap = match (settings, name) {
            (Ok(yields), Ok(name)) => {
                self.code.push(GeneratedCode {
                    name: name.to_owned(),
                    text,
                    replaces: !yields,
                    place: file.place.clone(),
                });
                gap
            }
            (Err(failure), _) if names_network => Some(failure.into_reason()),
            _ => gap,
        };
        if let Some(reason) = gap {
            self.unread_networks
                .extend(names_network.then(|| file.place.clone()));
            let matters = names_network || name.is_ok_and(terraform::is_override);
            let slot = if matters {
                &mut self.holds_network
            } else {
                &mut self.may_hold_network
            };
            slot.get_or_insert_with(|| unknown(file.place, &reason));
        }
    }
}

fn unknown(place: &Place, reason: &Reason) -> Diagnostic {
    Diagnostic::new(
        place,
        format!("the code that is generated at {place} cannot be worked out"),
    )
    .note(reason.text())
    .help("keep the networks in files of their own")
}

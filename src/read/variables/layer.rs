//! One of the files and arguments that set variables.

use std::sync::Arc;

use super::Variables;
use crate::{
    eval::{
        Answer, Failure, Reason,
        terraform::{Given, GivenValue},
    },
    read::terragrunt::Constants,
};

pub enum VariableLayer {
    /// It could set any variable.
    Unknown(Failure),
    /// It may not apply, so whatever it sets is unknown.
    Uncertain(Box<VariableLayer>, Reason),
    Argument {
        name: String,
        given: Given,
    },
    File(Arc<Constants>),
    /// The file in which Terragrunt will pass the inputs that are null.
    NullInputs,
}

impl VariableLayer {
    pub fn unless(self, why_unknown: Option<Reason>) -> Self {
        match why_unknown {
            Some(why) => Self::Uncertain(Box::new(self), why),
            None => self,
        }
    }

    pub fn get(&self, wanted: &str, variables: &Variables<'_>) -> Answer<Option<Given>> {
        match self {
            Self::Unknown(failure) => Err(failure.clone()),
            Self::Uncertain(layer, why) => match layer.get(wanted, variables)? {
                Some(_) => Err(why.into()),
                None => Ok(None),
            },
            Self::Argument { name, given } => Ok((name == wanted).then(|| given.clone())),
            Self::File(file) => Ok(file.get(wanted, variables.budget).map(|found| Given {
                origin: found.place.to_string(),
                value: GivenValue::Value(found.value),
            })),
            Self::NullInputs => Ok(variables.null_input(wanted)),
        }
    }
}

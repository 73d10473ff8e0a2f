//! Strings that must have a certain form.

use schemars::{Schema, json_schema};

use crate::{
    azure,
    syntax::{
        decode::{Decode, Decoder, Dialect},
        tree::Node,
    },
};

macro_rules! checked_text {
    ($name:ident, $expected:literal, $example:literal, $pattern:literal, $accepts:expr) => {
        #[doc = concat!("Text that is ", $expected, ".")]
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name(pub String);

        impl Decode for $name {
            fn decode(node: &Node<'_>, decoder: &mut Decoder<'_>) -> Option<Self> {
                match node.text().filter(|text| $accepts(text)) {
                    Some(text) => Some(Self(text.to_owned())),
                    None => decoder.mismatch(node, $expected, concat!("write it like `", $example, "`")),
                }
            }

            fn schema(_: Dialect) -> Schema {
                json_schema!({ "type": "string", "pattern": $pattern })
            }
        }
    };
}

checked_text!(
    Guid,
    "a subscription's GUID",
    "11111111-1111-4111-8111-111111111111",
    "^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$",
    azure::is_guid
);

checked_text!(
    Prefix,
    "an address prefix",
    "10.1.0.0/16",
    "^[0-9A-Fa-f.:]+/[0-9]{1,3}$",
    is_prefix
);

fn is_prefix(text: &str) -> bool {
    text.parse::<ipnet::IpNet>().is_ok()
}

//! The optional parts of OpenCL, and whether a device has them.
//!
//! OpenCL has no single way to say that a device has an ability. It may be a boolean, a limit above
//! zero, a bit or an extension, and OpenCL 2.x requires some abilities without having a query for
//! them. `table.rs` has one row for each ability that says how to tell. The JSON, conditions, the
//! tables on the screen, `lint` and the library all go by that row.

mod claim;
mod table;

pub use claim::Claim;
pub use table::{Abilities, Ability};

use crate::catalog::{Param, Version};
use crate::report::{Answers, Lookup};
use crate::text::fold;

/// All that is known about one ability.
#[derive(Debug)]
pub struct Row {
    /// The ability's name in a table.
    pub label: &'static str,
    /// The ability's name in a sentence.
    pub noun: &'static str,
    /// The query by which a device says that it has the ability.
    pub claim: Claim,
    rule: Rule,
    /// The parameter that a comparison with a value is about, as in `sub_groups>=8`.
    pub amount: Option<&'static Param>,
    /// Parts of the keys of other parameters, which hold only zeros on a device without the ability.
    pub related: &'static [&'static str],
    /// Whether lacking the ability can break a program, and no other ability says the same.
    pub programs_need_it: bool,
}

/// What counts beside the row's claim.
#[derive(Clone, Copy, Debug)]
enum Rule {
    /// Nothing does. A device that is too old for the query lacks the ability.
    ClaimAlone,
    /// The extension that brings the query decides. Programs go by the extension, and some drivers
    /// describe a number type that their compiler then refuses.
    ExtensionDecides,
    /// Another query can give the ability too.
    OrClaim(Claim),
    /// One of these extensions gives the ability to a device that is too old for the query.
    OrExtension(&'static [&'static str]),
    /// OpenCL 2.x requires the ability, and only 3.0 made it optional and added the query. If there
    /// is a second claim, a 2.x device can still deny the ability with that.
    RequiredInOpenCl2(Option<Claim>),
}

impl Ability {
    /// The ability with this key or this label, in any case.
    #[doc(hidden)]
    pub fn named(name: &str) -> Option<Self> {
        let name = fold(name);
        let is_named = |ability: &Self| ability.key() == name || fold(ability.row().label) == name;
        Self::ALL.iter().copied().find(is_named)
    }

    /// The claim that this device can make, given its OpenCL version.
    #[doc(hidden)]
    pub fn claim_for(self, answers: &Answers) -> Claim {
        match self.row().rule {
            Rule::RequiredInOpenCl2(Some(claim)) if is_opencl_2(answers) => claim,
            _ => self.row().claim,
        }
    }

    /// Whether a program can use the ability. `None` if the answers do not say.
    #[doc(hidden)]
    pub fn is_in(self, answers: &Answers) -> Option<bool> {
        let lists_any = |names: &[&str]| {
            let listed = answers.extensions()?;
            Some(names.iter().any(|name| listed.has(name)))
        };
        let claim = self.claim_for(answers);
        let found = claim.lookup(answers);
        let claimed = match found {
            Lookup::Value(is_made) => Some(is_made),
            Lookup::NotApplicable => Some(false),
            Lookup::Failed(_) | Lookup::NotRecorded => None,
        };
        match self.row().rule {
            Rule::ExtensionDecides => lists_any(claim.param.extensions).or(claimed),
            Rule::OrClaim(other) if other.is_made_by(answers) == Some(true) => Some(true),
            Rule::OrExtension(names) if found == Lookup::NotApplicable => lists_any(names),
            Rule::RequiredInOpenCl2(_) if is_opencl_2(answers) => found.value().or(Some(true)),
            _ => claimed,
        }
    }
}

fn is_opencl_2(answers: &Answers) -> bool {
    answers.opencl_version().is_some_and(|version| version.major == 2)
}

/// What programs commonly need, and the device is known to lack.
pub fn common_needs_lacked(answers: &Answers) -> Vec<&'static str> {
    let needs = [
        (Ability::Fp64.row().noun, Ability::Fp64.is_in(answers)),
        ("image support", Ability::Images.is_in(answers)),
        ("OpenCL 1.2", answers.opencl_version().map(|version| version >= Version::new(1, 2, 0))),
    ];
    needs.into_iter().filter(|(_, has_it)| *has_it == Some(false)).map(|(need, _)| need).collect()
}

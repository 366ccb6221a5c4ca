//! The optional parts of OpenCL, such as double precision, and whether a device has them.
//!
//! OpenCL has no single way to say that a device has an ability. It may use a boolean, a limit
//! above zero, a bit or an extension. OpenCL 2.x also requires some abilities without having a
//! query for them. `table.rs` has one [`Row`] for each ability that says how to tell. The JSON,
//! conditions, the tables on the screen, `lint` and the library all use that row, so they always
//! agree.

mod claim;
mod table;

pub use claim::Claim;
pub use table::{Abilities, Ability};

use crate::catalog::{Param, Version};
use crate::report::{Answers, Lookup};
use crate::text::normalise_name;

/// One row of the table of abilities: what an ability is called, and how to detect it.
#[derive(Debug)]
pub struct Row {
    /// The ability's name in a table.
    pub label: &'static str,
    /// The ability's name in a sentence.
    pub noun: &'static str,
    /// The query by which a device says that it has the ability.
    pub claim: Claim,
    rule: Rule,
    /// The parameter that a condition tests when it compares the ability with a value other than
    /// yes or no. For example, `sub_groups>=8` tests `max_num_sub_groups`.
    pub amount: Option<&'static Param>,
    /// Substrings of the keys of parameters that hold only zeros on a device without the ability.
    /// The renderer uses them to recognise answers that add nothing.
    pub related: &'static [&'static str],
    /// Whether lacking the ability can break a program, and no other ability already covers that.
    /// `compare` highlights only such abilities.
    pub programs_need_it: bool,
}

/// What else, apart from the row's claim, decides whether a device has the ability.
#[derive(Clone, Copy, Debug)]
enum Rule {
    /// Only the claim decides. A device that is too old for the query lacks the ability.
    ClaimAlone,
    /// The device must list one of the extensions that introduce the claim's parameter. Programs
    /// check the extension, and some drivers describe a number type that their compiler then
    /// refuses. The claim is used only if the list of extensions is unknown.
    ExtensionDecides,
    /// The device also has the ability if it makes this second claim.
    OrClaim(Claim),
    /// A device that is too old for the query has the ability if it lists one of these extensions.
    OrExtension(&'static [&'static str]),
    /// OpenCL 2.x requires the ability, and only 3.0 made it optional and added the query. So a 2.x
    /// device is assumed to have it. If a second claim is given, a 2.x device is tested with that
    /// claim instead, and can deny the ability through it.
    RequiredInOpenCl2(Option<Claim>),
}

impl Ability {
    /// Finds an ability by its key or its label, ignoring case.
    #[doc(hidden)]
    pub fn named(name: &str) -> Option<Self> {
        let name = normalise_name(name);
        let is_named =
            |ability: &Self| ability.key() == name || normalise_name(ability.row().label) == name;
        Self::ALL.iter().copied().find(is_named)
    }

    /// Returns the claim to test on this device, which depends on the device's OpenCL version.
    #[doc(hidden)]
    pub fn claim_for(self, answers: &Answers) -> Claim {
        match self.row().rule {
            Rule::RequiredInOpenCl2(Some(claim)) if is_opencl_2(answers) => claim,
            _ => self.row().claim,
        }
    }

    /// Whether a program can use the ability on the device that gave `answers`. Returns `None` if
    /// the answers do not say.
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

/// Names the things that programs commonly need and that the device is known to lack.
pub fn missing_common_features(answers: &Answers) -> Vec<&'static str> {
    let needs = [
        (Ability::Fp64.row().noun, Ability::Fp64.is_in(answers)),
        ("image support", Ability::Images.is_in(answers)),
        ("OpenCL 1.2", answers.opencl_version().map(|version| version >= Version::new(1, 2, 0))),
    ];
    needs.into_iter().filter(|(_, has_it)| *has_it == Some(false)).map(|(need, _)| need).collect()
}

/// Why a formula cannot be read or checked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is no formula.
    #[error("column {column}: expected {expected}, but found {found}")]
    #[non_exhaustive]
    Syntax {
        /// The place in the text, in characters from 1.
        column: usize,
        /// What could stand there.
        expected: &'static str,
        /// What stands there.
        found: String,
    },
    /// The formula is past one of the [limits](super::Ltl#limits).
    #[error("the formula is too large: {0}")]
    TooLarge(&'static str),
    /// The formula names an atom that was given no meaning.
    #[error("the atom \"{name}\" has no meaning; {hint}")]
    #[non_exhaustive]
    UnknownAtom {
        /// The atom.
        name: String,
        /// What may have been meant.
        hint: String,
    },
    /// An atom was given two meanings.
    #[error("the atom \"{0}\" has two meanings")]
    RepeatedAtom(String),
    /// A symmetry was declared, but the atom changes when two participants trade places.
    #[error(
        "the atom \"{0}\" singles out a participant, which the declared symmetry forbids; \
         ask `satisfies_each` about that one, or set it `apart`"
    )]
    AsymmetricAtom(String),
    /// A symmetry was declared, and the atom looks at steps.
    #[error(
        "the atom \"{0}\" looks at steps, but under symmetry the search leaves out steps that mirror others; \
         record the fact in the state, or declare no symmetry"
    )]
    StepAtomUnderSymmetry(String),
}

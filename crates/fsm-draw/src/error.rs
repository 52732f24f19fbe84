/// Why a picture cannot be drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The picture has too many parts to lay out, or to read.
    #[error("the picture has {found} {parts}, and the limit is {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// What there is too much of.
        parts: &'static str,
        /// How many there are.
        found: usize,
        /// How many there may be.
        limit: usize,
    },
    /// A [scene](crate::page::Scene) has too many frames, or too much in them.
    #[error("the replay passes the limit of {limit} {unit}")]
    #[non_exhaustive]
    TooLong {
        /// What there is too much of.
        unit: &'static str,
        /// How much there may be.
        limit: usize,
    },
    /// A value is not a number between -1e100 and 1e100.
    #[error("{series:?} has a value that is not a number between -1e100 and 1e100")]
    #[non_exhaustive]
    BadValue {
        /// The name of the series, bar, signal or figure.
        series: String,
    },
    /// The run to be shown is none of the system that should show it.
    #[error("cannot replay the run: {cause}")]
    #[non_exhaustive]
    ForeignRun {
        /// The step that does not fit.
        cause: String,
    },
    /// The plotting library failed.
    #[error("cannot draw the plot: {cause}")]
    #[non_exhaustive]
    Backend {
        /// What the library said.
        cause: String,
    },
    /// The chart to be drawn is not well formed.
    #[error("cannot draw the chart: {cause}")]
    #[non_exhaustive]
    BadChart {
        /// What is wrong with it.
        cause: fsm_core::view::ChartError,
    },
    /// The box to be drawn shut is not in the diagram, or has nothing in it.
    #[error("the diagram has no superstate named {name:?}")]
    #[non_exhaustive]
    NoSuperstate {
        /// The name that was given.
        name: String,
    },
}

impl Error {
    /// An [`Error::ForeignRun`], for the other crates of the workspace. It is no part of the API.
    #[doc(hidden)]
    pub fn foreign_run(cause: impl Into<String>) -> Self {
        Self::ForeignRun {
            cause: cause.into(),
        }
    }

    /// Whether a limit was reached, rather than bad input given.
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::TooLarge { .. } | Self::TooLong { .. })
    }

    pub(crate) fn check_values(
        series: &str,
        values: impl IntoIterator<Item = f64>,
    ) -> Result<(), Self> {
        if values.into_iter().all(|value| value.abs() <= 1e100) {
            Ok(())
        } else {
            Err(Self::BadValue {
                series: series.to_owned(),
            })
        }
    }

    /// For the other crates of the workspace. It is no part of the API.
    #[doc(hidden)]
    pub fn check_size(parts: &'static str, found: usize, limit: usize) -> Result<(), Self> {
        if found > limit {
            Err(Self::TooLarge {
                parts,
                found,
                limit,
            })
        } else {
            Ok(())
        }
    }
}

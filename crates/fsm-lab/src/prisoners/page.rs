//! The page of `prisoners run` and `prisoners verify`.

use fsm_draw::page::Scene;
use prisoners::{DynamicCounter, FirstDayLeader, NamedCounter, Prison, Protocol, Staged, Visits};

use super::protocol::Subject;
use crate::failure::Failure;
use crate::page::refusal;

/// A protocol whose scene has its diagram, if it has one.
pub trait Shown: Protocol + Sized {
    fn scene(
        prison: &Prison<Self>,
        title: String,
        visits: Visits,
    ) -> Result<Scene, fsm_draw::Error>;
}

macro_rules! shown {
    ($($protocol:ty => $method:ident),*) => {$(
        impl Shown for $protocol {
            fn scene(prison: &Prison<Self>, title: String, visits: Visits) -> Result<Scene, fsm_draw::Error> {
                prison.$method(title, visits)
            }
        }
    )*};
}

shown!(FirstDayLeader => described_scene, NamedCounter => described_scene, DynamicCounter => described_scene, Staged => scene);

pub const FEWER: &str = "; try fewer prisoners";

pub fn html<P: Shown>(
    prison: &Prison<P>,
    subject: &Subject,
    visits: impl Into<Visits>,
    advice: &dyn Fn(&fsm_draw::Error) -> String,
) -> Result<String, Failure> {
    let scene = P::scene(prison, subject.to_string(), visits.into());
    Ok(scene
        .map_err(|error| refusal(&error, &advice(&error)))?
        .html())
}

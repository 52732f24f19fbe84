//! Replays of runs, each as one HTML file that needs no network.
//!
//! A [`Recorder`] watches a run and makes a [`Scene`] of it. The page shows the diagram with the
//! active states and the rows that fired lit. It has play, step and a slider, works from the
//! keyboard, and follows the reader's light or dark theme.
//!
//! ```
//! use fsm_core::{Runner, automaton};
//! use fsm_draw::page::Recorder;
//!
//! automaton! {
//!     pub struct Door;
//!     #[derive(Clone, Debug)]
//!     pub states State { Shut, Open }
//!     #[derive(Debug)]
//!     pub events Event { Pull, Push }
//!     table {
//!         Shut + Pull => Open;
//!         Open + Push => Shut;
//!     }
//! }
//!
//! let mut door = Runner::new(Door, &mut ()).with_observer(Recorder::described("A door"));
//! door.run([Event::Pull, Event::Push], &mut ()).unwrap();
//! let scene = door.into_observer().finish()?;
//! assert_eq!(scene.frame_count(), 3);
//! assert!(scene.html().starts_with("<!doctype html>"));
//! # Ok::<(), fsm_draw::Error>(())
//! ```
//!
//! | To show | Use |
//! |---|---|
//! | a live run | a [`Recorder`] as the runner's observer |
//! | a JSON journal | a [`Recorder`] as the observer of `fsm_core::journal::replay_with` |
//! | a counterexample | `fsm_check::Trace::scene` |
//! | pictures of your own | a [`Scene`] of [`Frame`]s, each with its [`Figure`]s |
//! | several automata at once | [`Scene::add_diagram`] for each |
//! | what fails, where, and how it ends | [`Scene::verdict`], [`Scene::mark`], [`Scene::outcome`] |
//! | several scenes | [`Page`] |
//!
//! All that you pass is plain text, and stays text. The markup and the data inside the file are
//! no stored format: they may change in any version.

mod drawing;
mod figure;
mod frame;
mod html;
mod recorder;
mod scene;
mod tracks;

#[doc(hidden)]
pub use drawing::DrawingId;
pub use figure::{Align, Colour, Figure, Shape};
pub use frame::Frame;
pub use recorder::Recorder;
pub use scene::{DiagramId, Scene};

/// One HTML file with a tab for each [`Scene`]. For a single scene, [`Scene::html`] is enough.
///
/// ```
/// use fsm_draw::page::{Page, Scene};
///
/// let page = Page::new("Two faults").scene(Scene::new("A deadlock")).scene(Scene::new("A race"));
/// assert!(page.html().contains("<title>Two faults</title>"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Page {
    title: String,
    intro: String,
    scenes: Vec<Scene>,
}

impl Page {
    /// A page with no scenes.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            intro: String::new(),
            scenes: Vec::new(),
        }
    }

    /// Sets a line that stands beside the title.
    pub fn intro(mut self, intro: impl Into<String>) -> Self {
        self.intro = intro.into();
        self
    }

    /// Adds a scene after the others.
    pub fn scene(mut self, scene: Scene) -> Self {
        self.scenes.push(scene);
        self
    }

    /// The whole file.
    #[must_use]
    pub fn html(&self) -> String {
        html::render(&self.title, &self.intro, &self.scenes)
    }
}

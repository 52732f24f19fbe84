//! A large picture that is drawn once, and whose parts the frames restyle and explain.
//!
//! The markup is trusted, so this is for the other crates of the workspace, and no part of the API.

use super::html::json;
use super::scene::MAX_DIAGRAMS;
use super::{Frame, Scene};
use crate::Error;

/// Names a drawing of the [`Scene`] that gave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DrawingId(usize);

#[derive(Clone)]
pub(super) struct Drawing {
    pub heading: String,
    pub svg: String,
    pub css: String,
    pub names: Vec<(usize, String)>,
    pub picked: Option<usize>,
}

impl Scene {
    /// Shows `svg`, which is one or more `<svg width height viewBox>` sheets, in a view that
    /// scrolls and zooms. Each rule of `css` should start with `.drawing`.
    ///
    /// | An element with | Does this |
    /// |---|---|
    /// | `data-key="7"` | follows [`Frame::class`], and has the class `cited` while a remark cites it |
    /// | `data-part="7"` | shows its [`Frame::remark`] on a click, and then has the class `picked` |
    /// | that and the class `home` | is where the view goes when the part is picked by name |
    /// | `data-go="7"` | scrolls to the key 7 on a click |
    ///
    /// # Errors
    ///
    /// If the scene has no room for it.
    #[doc(hidden)]
    pub fn add_drawing(
        &mut self,
        heading: impl Into<String>,
        svg: String,
        css: &str,
    ) -> Result<DrawingId, Error> {
        Error::check_size("drawings", self.drawings.len() + 1, MAX_DIAGRAMS)?;
        self.check_bytes(svg.len())?;
        self.other_bytes += svg.len();
        self.drawings.push(Drawing {
            heading: heading.into(),
            svg,
            css: css.into(),
            names: Vec::new(),
            picked: None,
        });
        Ok(DrawingId(self.drawings.len() - 1))
    }

    /// Lists a part for the keyboard, and makes its name a link in every remark.
    #[doc(hidden)]
    pub fn name_part(&mut self, drawing: DrawingId, part: usize, name: impl Into<String>) {
        self.drawings[drawing.0].names.push((part, name.into()));
    }

    /// Opens the page with this named part picked.
    #[doc(hidden)]
    pub fn pick_part(&mut self, drawing: DrawingId, part: usize) {
        self.drawings[drawing.0].picked = Some(part);
    }
}

impl Frame {
    /// Gives the elements of `key` these classes, beside their own, from this frame on.
    #[doc(hidden)]
    pub fn class(mut self, drawing: DrawingId, key: usize, classes: impl AsRef<str>) -> Self {
        let track = format!("c{}.{key}", drawing.0);
        self.drawn.push((track, json(classes.as_ref())));
        self
    }

    /// Sets what a click on `part` says from this frame on, and the keys that it cites.
    #[doc(hidden)]
    pub fn remark(
        mut self,
        drawing: DrawingId,
        part: usize,
        text: impl AsRef<str>,
        keys: impl IntoIterator<Item = usize>,
    ) -> Self {
        let remark = format!("[{},{}]", json(text.as_ref()), list(keys));
        self.drawn.push((format!("r{}.{part}", drawing.0), remark));
        self
    }

    /// Scrolls to as many of `keys` as fit, from the first, unless a part is picked.
    #[doc(hidden)]
    pub fn focus(mut self, drawing: DrawingId, keys: impl IntoIterator<Item = usize>) -> Self {
        self.drawn.push((format!("focus{}", drawing.0), list(keys)));
        self
    }
}

fn list(keys: impl IntoIterator<Item = usize>) -> String {
    let keys: Vec<String> = keys.into_iter().map(|key| key.to_string()).collect();
    format!("[{}]", keys.join(","))
}

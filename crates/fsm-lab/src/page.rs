//! The flag `--html FILE`, which writes a replay page.

use std::path::{self, Path, PathBuf};

use fsm_draw::page::{Page, Scene};

use crate::failure::Failure;
use crate::{files, terminal};

/// As many tabs as have a key.
const MOST_TABS: usize = 9;

#[derive(Debug, clap::Args)]
pub struct HtmlFlag {
    /// Write a page that replays this in a browser
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl HtmlFlag {
    pub fn is_given(&self) -> bool {
        self.html.is_some()
    }

    /// Reserves the file, before the work starts.
    pub fn check(&self) -> Result<(), Failure> {
        self.html.as_deref().map_or(Ok(()), files::reserve)
    }

    /// Whether the file lies in a folder that is missing until the command makes `folder`.
    pub fn awaits(&self, folder: &Path) -> bool {
        let file = self.html.as_deref().map(path::absolute);
        let (Some(Ok(file)), Ok(folder)) = (file, path::absolute(folder)) else {
            return false;
        };
        let is_made = |home: &Path| !home.exists() && folder.starts_with(home);
        file.parent().is_some_and(is_made) && !folder.starts_with(&file)
    }

    /// Makes the page and writes it, if the flag was given.
    pub fn write(&self, html: impl FnOnce() -> Result<String, Failure>) -> Result<(), Failure> {
        let Some(path) = &self.html else {
            return Ok(());
        };
        let html = html()?;
        files::write(path, |out| out.write_all(html.as_bytes()))
    }

    /// Says that there is nothing to replay, if the flag was given.
    pub fn skip(&self, missing: &str) {
        if let Some(path) = &self.html {
            let name = files::name(path);
            terminal::note(format_args!(
                "There is no {missing}, so {name} was not written."
            ));
        }
    }
}

/// A page with a tab for each of the first of `items`, which are numbered from 1.
pub fn tabs<T>(
    title: &str,
    items: &[T],
    scene: impl Fn(usize, &T) -> Result<Scene, Failure>,
) -> Result<String, Failure> {
    let mut page = Page::new(title);
    if items.len() > MOST_TABS {
        page = page.intro(format!("The first {MOST_TABS} of {}", items.len()));
    }
    for (number, item) in (1..=MOST_TABS).zip(items) {
        page = page.scene(scene(number, item)?);
    }
    Ok(page.html())
}

/// Why a page cannot be made, and what would make it smaller.
pub fn refusal(error: &fsm_draw::Error, advice: &str) -> Failure {
    if error.is_limit() {
        Failure::limit(format_args!("--html: {error}{advice}"))
    } else {
        Failure::bad_input(format_args!("--html: {error}"))
    }
}

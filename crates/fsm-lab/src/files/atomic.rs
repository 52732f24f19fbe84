//! Replaces a file whole or not at all: write a draft, sync it, and rename it over the file.
//!
//! On Linux the draft has no name until it is complete (`O_TMPFILE`), so that no signal and no
//! crash can leave half of one behind.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::{Builder, TempPath};

/// The folder that holds `path`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Finds out whether the folder of `path` takes a draft.
pub fn probe(path: &Path) -> io::Result<()> {
    draft(folder_of(path)).map(drop)
}

/// The new file keeps the mode of the old one, and its owner and group as far as we may set them.
pub fn replace(path: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let folder = folder_of(path);
    let (file, name) = draft(folder)?;
    if let Ok(old) = fs::metadata(path) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(&file, None, Some(old.gid()));
            let _ = fchown(&file, Some(old.uid()), None);
        }
        file.set_permissions(old.permissions())?;
    }
    fill(&file)?;
    file.sync_all()?;
    #[cfg(target_os = "linux")]
    let name = name.map_or_else(|| link(&file, folder), Ok)?;
    #[cfg(not(target_os = "linux"))]
    let name = name.expect("only Linux has drafts without a name");
    name.persist(path)?;
    // This makes the rename last. Not every system can sync a folder, and the file is whole anyway.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// An empty file with the mode of any new one, and its name if it has one.
fn draft(folder: &Path) -> io::Result<(File, Option<TempPath>)> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{Mode, OFlags, open};
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        if let Ok(file) = open(folder, flags, Mode::from_raw_mode(0o666))
            && Path::new(DESCRIPTORS).exists()
        {
            return Ok((file.into(), None));
        }
    }
    let named = Builder::new().make_in(folder, |name| File::create_new(name))?;
    let (file, name) = named.into_parts();
    Ok((file, Some(name)))
}

#[cfg(target_os = "linux")]
const DESCRIPTORS: &str = "/proc/self/fd";

/// Gives a draft a temporary name, since a link cannot replace a file as a rename can.
#[cfg(target_os = "linux")]
fn link(file: &File, folder: &Path) -> io::Result<TempPath> {
    use rustix::fs::{AtFlags, CWD, linkat};
    use std::os::fd::AsRawFd;
    let draft = format!("{DESCRIPTORS}/{}", file.as_raw_fd());
    let link = |name: &Path| Ok(linkat(CWD, &draft, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
    Ok(Builder::new().make_in(folder, link)?.into_temp_path())
}

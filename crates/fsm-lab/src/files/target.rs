//! Where the path of an output leads, and whether two paths lead to one file.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};

use super::atomic::{self, folder_of};

/// What an output is written to.
pub enum Target {
    Stream(Stream),
    /// A device, a pipe or an open descriptor, which cannot be replaced.
    Special(PathBuf),
    /// A regular file, which may not exist yet. The path is not that of a symbolic link.
    File(PathBuf),
}

#[derive(Clone, Copy)]
pub enum Stream {
    Out,
    Err,
}

impl Target {
    pub fn find(path: &Path) -> io::Result<Self> {
        if super::is_stdout(path) {
            return Ok(Self::Stream(Stream::Out));
        }
        // This refuses a loop of links too, so the walk below ends.
        let found = match fs::metadata(path) {
            Ok(found) if found.is_dir() => return Err(ErrorKind::IsADirectory.into()),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            found => found.ok(),
        };
        let mut path = path.to_owned();
        while !is_descriptor(&path)
            && let Ok(next) = fs::read_link(&path)
        {
            path = folder_of(&path).join(next);
        }
        let inode = inode(&path);
        let stream = [Stream::Out, Stream::Err]
            .into_iter()
            .find(|stream| inode.is_some() && stream.inode() == inode);
        let is_special = is_descriptor(&path) || found.is_some_and(|found| !found.is_file());
        match (is_special, stream) {
            // A second opening would have an offset of its own, and the report would overwrite it.
            (true, Some(stream)) => Ok(Self::Stream(stream)),
            (true, None) => Ok(Self::Special(path)),
            (false, Some(_)) => Err(io::Error::other(
                "it is the same file as the standard output or error of this command",
            )),
            (false, None) if names_a_folder(&path) => Err(ErrorKind::IsADirectory.into()),
            (false, None) => Ok(Self::File(path)),
        }
    }

    /// Whether this is standard output under any name, such as `/dev/stdout`.
    pub fn is_stdout(&self) -> bool {
        match self {
            Self::Stream(stream) => matches!(stream, Stream::Out),
            Self::Special(path) => path.ends_with("1") && is_descriptor(path),
            Self::File(_) => false,
        }
    }

    /// `None` for a device, which several outputs may share.
    pub fn identity(&self) -> Option<Identity> {
        match self {
            Self::Stream(stream) => stream.inode().map(|inode| Identity(inode, None)),
            Self::Special(path) => Identity::of(path),
            Self::File(path) => Identity::of(path).or_else(|| Identity::of_new(path)),
        }
    }

    /// Finds out whether a write could start, and changes nothing.
    pub fn probe(&self) -> io::Result<()> {
        let writable = |found: fs::Metadata| match found.permissions().readonly() {
            true => Err(io::Error::other("it is read-only")),
            false => Ok(()),
        };
        match self {
            Self::Stream(_) => Ok(()),
            // Opening a named pipe would wait for its reader, and closing it would end his input.
            // The link of a descriptor has the mode in which that was opened.
            Self::Special(path) => writable(fs::symlink_metadata(path)?),
            Self::File(path) => {
                // A rename asks only the folder for permission, so the file is asked here.
                if let Ok(old) = fs::metadata(path) {
                    writable(old)?;
                    File::options().write(true).open(path)?;
                }
                atomic::probe(path)
            }
        }
    }
}

/// Whether `path` is an entry of `/dev/fd`, or of its like under `/proc`.
fn is_descriptor(path: &Path) -> bool {
    fs::canonicalize(folder_of(path)).is_ok_and(|folder| {
        folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd")
    })
}

/// Whether `path` ends as `new/` and `new/.` do, which `Path` reads as `new`.
fn names_a_folder(path: &Path) -> bool {
    let text = path.to_string_lossy();
    matches!(
        text.rsplit(path::is_separator).next(),
        Some("" | "." | "..")
    )
}

/// A file; or, for one that does not exist yet, its folder and its name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity(Inode, Option<OsString>);

impl Identity {
    pub fn of(path: &Path) -> Option<Self> {
        Some(Self(inode(path)?, None))
    }

    pub fn of_new(path: &Path) -> Option<Self> {
        Some(Self(
            inode(folder_of(path))?,
            Some(path.file_name()?.into()),
        ))
    }
}

/// The numbers of the device and of the inode.
#[cfg(unix)]
type Inode = (u64, u64);

#[cfg(unix)]
fn inode(path: &Path) -> Option<Inode> {
    numbers(&fs::metadata(path).ok()?)
}

/// A terminal or `/dev/null` holds nothing that could be lost, and so needs no identity.
#[cfg(unix)]
fn numbers(found: &fs::Metadata) -> Option<Inode> {
    use std::os::unix::fs::{FileTypeExt, MetadataExt};
    (!found.file_type().is_char_device()).then(|| (found.dev(), found.ino()))
}

#[cfg(unix)]
impl Stream {
    fn inode(self) -> Option<Inode> {
        use std::os::fd::AsFd;
        let descriptor = match self {
            Self::Out => io::stdout().as_fd().try_clone_to_owned(),
            Self::Err => io::stderr().as_fd().try_clone_to_owned(),
        };
        numbers(&File::from(descriptor.ok()?).metadata().ok()?)
    }
}

/// Without inodes, the canonical path stands for one.
#[cfg(not(unix))]
type Inode = PathBuf;

#[cfg(not(unix))]
fn inode(path: &Path) -> Option<Inode> {
    fs::canonicalize(path).ok()
}

#[cfg(not(unix))]
impl Stream {
    fn inode(self) -> Option<Inode> {
        matches!(self, Self::Out).then(|| "-".into())
    }
}

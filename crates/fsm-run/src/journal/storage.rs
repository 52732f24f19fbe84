//! Where a journal's bytes go.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::JournalError;

pub(super) enum Storage {
    File(JournalFile),
    /// The user's own, whose `flush` makes the bytes durable.
    Writer(Box<dyn Write + Send>),
}

impl Storage {
    pub fn append(&mut self, bytes: &[u8], durable: bool) -> io::Result<()> {
        match self {
            Self::File(journal) => {
                journal.file.write_all(bytes)?;
                if durable && journal.syncs {
                    journal.file.sync_data()?;
                }
                Ok(())
            }
            Self::Writer(writer) => writer.write_all(bytes).and_then(|()| writer.flush()),
        }
    }

    /// Makes `bytes`, which start with a checkpoint, the whole journal, if the storage can do that.
    pub fn replace(&mut self, bytes: &[u8]) -> io::Result<()> {
        let Self::File(journal) = self else {
            return self.append(bytes, true);
        };
        let draft = beside(&journal.path, ".new");
        let mut file = File::create(&draft)?;
        file.set_permissions(journal.file.metadata()?.permissions())?;
        file.write_all(bytes)?;
        // Even a journal that does not sync must not be swapped for a file that a power cut empties.
        file.sync_data()?;
        fs::rename(&draft, &journal.path)?;
        journal.file = file;
        sync_folder(&journal.path)
    }
}

pub(super) struct JournalFile {
    path: PathBuf,
    file: File,
    /// A file of its own, since compaction puts another file in the journal's place.
    lock: File,
    pub syncs: bool,
}

impl JournalFile {
    pub fn open(path: &Path) -> Result<Self, JournalError> {
        let open = |path: &Path| {
            File::options()
                .read(true)
                .append(true)
                .create(true)
                .open(path)
        };
        let failed = |error| JournalError::Open {
            path: path.to_owned(),
            error,
        };
        if !open(path)
            .and_then(|file| file.metadata())
            .map_err(failed)?
            .is_file()
        {
            return Err(failed(io::Error::other("it is not a regular file")));
        }
        let real = fs::canonicalize(path).map_err(failed)?;
        let lock = open(&beside(&real, ".lock")).map_err(failed)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => JournalError::InUse {
                path: path.to_owned(),
            },
            TryLockError::Error(error) => failed(error),
        })?;
        sync_folder(&real).map_err(failed)?;
        Ok(Self {
            // Opened under the lock, so that it is not a file that compaction has just replaced.
            file: open(&real).map_err(failed)?,
            path: real,
            lock,
            syncs: true,
        })
    }

    pub fn reader(&self) -> impl Read {
        &self.file
    }

    /// Ends a line that a crash cut off, and gives the length of the file.
    pub fn prepare_to_append(&mut self) -> io::Result<u64> {
        let length = self.file.metadata()?.len();
        if length < 2 {
            return Ok(length);
        }
        let (mut first, mut last) = ([0; 2], [0]);
        self.file.rewind()?;
        self.file.read_exact(&mut first)?;
        if matches!(first, [0xFE | 0xFF, _] | [0, 1..=0xFF] | [1..=0xFF, 0]) {
            return Err(io::Error::other(
                "it is in UTF-16; save it as UTF-8 to append to it",
            ));
        }
        self.file.seek(SeekFrom::End(-1))?;
        self.file.read_exact(&mut last)?;
        if last != *b"\n" {
            self.file.write_all(b"\n")?;
        }
        Ok(length)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for JournalFile {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being started shares the descriptor.
        let _ = self.lock.unlock();
    }
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(path);
    name.push(suffix);
    name.into()
}

/// Makes the file's name durable. Only Unix can open a folder for that.
fn sync_folder(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(folder) if cfg!(unix) => File::open(folder)?.sync_all(),
        _ => Ok(()),
    }
}

//! Messages as datagrams.

use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::network::Transport;
use super::post::Post;
use super::{Deployment, Network, StartError};
use crate::member::{Data, Id};
use crate::model::{Channel, Kind};

/// The most that UDP carries over IPv4.
const MAX_DATAGRAM: usize = 65_507;

/// How long the reader may take to see that its network is gone.
const PATIENCE: Duration = Duration::from_millis(50);

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Datagram<M> {
    format: u32,
    from: Id,
    to: Id,
    message: M,
}

impl<M: Data + Serialize + DeserializeOwned> Deployment<M> {
    /// A network over UDP, in which this process has `socket`.
    ///
    /// `addresses` has one for each member, and is the same in every process. The members whose
    /// address has the socket's port can start here. Nothing is encrypted or authenticated.
    ///
    /// # Errors
    ///
    /// If a setting or an address is wrong, or the proof does not cover UDP. It does if each channel
    /// between two members is replaying, or is unordered, lossy and duplicating.
    pub fn over_udp(
        self,
        socket: UdpSocket,
        addresses: impl IntoIterator<Item = (impl Into<Id>, SocketAddr)>,
    ) -> Result<Network<M>, StartError> {
        self.check("UDP reorders, loses and duplicates", covers_udp)?;
        let addresses = addresses.into_iter().map(|(id, at)| (id.into(), at));
        let line = Arc::new(Line {
            addresses: self.address_book(addresses.collect())?,
            local: socket.local_addr()?,
            socket,
            is_closed: AtomicBool::new(false),
        });
        line.socket.set_nonblocking(false)?;
        line.socket.set_read_timeout(Some(PATIENCE))?;
        Network::new(self, |post| {
            let (theirs, post) = ((line.clone(), post.clone()), post.clone());
            let reader = thread::Builder::new().name("fsm-system-udp".into());
            let reader = Some(reader.spawn(move || theirs.0.read(&theirs.1))?);
            Ok(Some(Box::new(Udp { line, post, reader })))
        })
    }

    fn address_book(&self, given: Vec<(Id, SocketAddr)>) -> Result<Vec<SocketAddr>, StartError> {
        let error = |id: Id, problem: String| {
            let member = self.system.show(&id);
            Err(StartError::Address { member, problem })
        };
        let members = self.system.ids();
        if let Some(&(id, _)) = given.iter().find(|(id, _)| id.index() >= members.len()) {
            return error(id, "has an address, but is no member".into());
        }
        let mut book = Vec::new();
        for id in members {
            let mut own = given.iter().filter(|entry| entry.0 == id);
            match (own.next(), own.next()) {
                (None, _) => return error(id, "has no address".into()),
                (_, Some(_)) => return error(id, "has several addresses".into()),
                (Some((_, at)), _) if at.ip().is_unspecified() || at.port() == 0 => {
                    return error(id, format!("has the address {at}, which no peer can reach"));
                }
                (Some(&(_, at)), _) => book.push(at),
            }
        }
        Ok(book)
    }
}

fn covers_udp(channel: &Channel) -> bool {
    let has_mishaps = channel.loss.is_possible() && channel.duplication.is_possible();
    channel.kind == Kind::Replaying || channel.kind == Kind::Unordered && has_mishaps
}

/// A socket for both IPv6 and IPv4 gives the latter's addresses in the form of the former.
fn is_same(a: SocketAddr, b: SocketAddr) -> bool {
    (a.ip().to_canonical(), a.port()) == (b.ip().to_canonical(), b.port())
}

struct Line {
    socket: UdpSocket,
    local: SocketAddr,
    /// By member.
    addresses: Vec<SocketAddr>,
    is_closed: AtomicBool,
}

impl Line {
    fn is_here(&self, member: Id) -> bool {
        let is_any = self.local.ip().is_unspecified();
        (self.addresses.get(member.index()))
            .is_some_and(|&at| is_same(at, self.local) || is_any && at.port() == self.local.port())
    }

    fn read<M: Data + DeserializeOwned>(&self, post: &Post<M>) {
        let mut buffer = vec![0; 1 << 16];
        while !self.is_closed.load(Ordering::Relaxed) {
            // An error is the timeout, or news of an earlier datagram that found nobody.
            let Ok((len, source)) = self.socket.recv_from(&mut buffer) else {
                continue;
            };
            let is_good = |datagram: &Datagram<M>| {
                let sender = self.addresses.get(datagram.from.index());
                datagram.format == FORMAT
                    && sender.is_some_and(|&sender| is_same(sender, source))
                    && self.is_here(datagram.to)
            };
            match serde_json::from_slice(&buffer[..len]).ok().filter(is_good) {
                Some(good) => post.deliver(good.from, good.to, good.message),
                None => post.counts().bad_datagrams += 1,
            }
        }
    }
}

struct Udp<M> {
    line: Arc<Line>,
    post: Arc<Post<M>>,
    reader: Option<JoinHandle<()>>,
}

impl<M: Data + Serialize + DeserializeOwned> Transport<M> for Udp<M> {
    fn send(&self, from: Id, to: Id, message: &M) -> Result<(), String> {
        let datagram = Datagram {
            format: FORMAT,
            from,
            to,
            message,
        };
        let bytes = serde_json::to_vec(&datagram).map_err(|error| error.to_string())?;
        if bytes.len() > MAX_DATAGRAM {
            let len = bytes.len();
            return Err(format!("it takes {len} bytes, and {MAX_DATAGRAM} fit"));
        }
        // JSON has one `null` for `None`, `Some(None)` and NaN, and the proof knows of no garbling.
        if !serde_json::from_slice(&bytes).is_ok_and(|read: Datagram<M>| read.message == *message) {
            return Err(format!("{message:?} would not read back from JSON"));
        }
        let sent = (self.line.socket).send_to(&bytes, self.line.addresses[to.index()]);
        self.post.counts().unsent += u64::from(sent.is_err());
        Ok(())
    }

    fn refuses(&self, member: Id) -> Option<String> {
        let (at, local) = (self.line.addresses[member.index()], self.line.local);
        let problem = || format!("has the address {at}, but the socket is bound to {local}");
        (!self.line.is_here(member)).then(problem)
    }
}

/// Waits for the reader, so that the port is free afterwards.
impl<M> Drop for Udp<M> {
    fn drop(&mut self) {
        self.line.is_closed.store(true, Ordering::Relaxed);
        _ = self.reader.take().map(JoinHandle::join);
    }
}

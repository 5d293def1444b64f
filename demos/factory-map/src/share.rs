//! The map's use of `jogak-net`. The host puts all edits in one order, and everyone applies them in it.

use std::sync::Arc;

use jogak_net::{Error, Host, Joiner, PeerId};
use jogak_shell::{Executor, Task};

use crate::{Edit, Factory, wire};

/// What is not an edit is ignored.
pub(crate) fn read_edit(bytes: &[u8]) -> Option<Edit> {
    // No edit is longer, and one that waits in a queue should not be large.
    postcard::from_bytes(bytes.get(..512).unwrap_or(bytes)).ok()
}

fn write_edit(edit: &Edit) -> Vec<u8> {
    let mut bytes = Vec::new();
    wire::put(&mut bytes, edit);
    bytes
}

/// A snapshot that is being encoded, those who wait for it, and the edits that it is too old for.
struct Parcel {
    snapshot: Task<Vec<u8>>,
    peers: Vec<PeerId>,
    later: Vec<Vec<u8>>,
}

pub(crate) struct Hosting {
    pub(crate) host: Box<Host>,
    /// Joiners that need a snapshot which is not yet begun.
    waiting: Vec<PeerId>,
    parcel: Option<Parcel>,
}

impl Hosting {
    pub(crate) fn new(host: Box<Host>) -> Self {
        Self { host, waiting: Vec::new(), parcel: None }
    }

    pub(crate) fn welcome(&mut self, peer: PeerId) {
        self.parcel.as_mut().map_or(&mut self.waiting, |parcel| &mut parcel.peers).push(peer);
    }

    /// The factory was replaced, so everyone needs it.
    pub(crate) fn start_over(&mut self) {
        (self.waiting, self.parcel) = (self.host.peers().collect(), None);
    }

    /// Passes on an edit that has been applied.
    pub(crate) fn tell(&mut self, edit: &Edit) -> Result<(), Error> {
        let bytes = write_edit(edit);
        let pending = self.parcel.as_ref().map_or(&self.waiting, |parcel| &parcel.peers);
        let ready: Vec<_> = self.host.peers().filter(|peer| !pending.contains(peer)).collect();
        ready.into_iter().try_for_each(|peer| self.host.send(peer, &bytes))?;
        if let Some(parcel) = &mut self.parcel {
            parcel.later.push(bytes);
        }
        Ok(())
    }

    /// Begins a snapshot if one is needed, and sends one that is ready.
    pub(crate) fn serve(
        &mut self,
        factory: &Factory,
        executor: &mut Executor,
    ) -> Result<(), Error> {
        if !self.waiting.is_empty() {
            let factory = factory.clone();
            let snapshot = executor.spawn(async move |budget| wire::encode(&factory, budget).await);
            let peers = std::mem::take(&mut self.waiting);
            self.parcel = Some(Parcel { snapshot, peers, later: Vec::new() });
        }
        if let Some(snapshot) = self.parcel.as_ref().and_then(|parcel| parcel.snapshot.take())
            && let Some(Parcel { peers, later, .. }) = self.parcel.take()
        {
            let snapshot = Arc::new(snapshot);
            for peer in peers {
                self.host.send_snapshot(peer, snapshot.clone())?;
                later.iter().try_for_each(|edit| self.host.send(peer, edit))?;
            }
        }
        Ok(())
    }

    pub(crate) fn describe(&self) -> String {
        format!("Hosting at {}: {} joined", self.host.address(), self.host.peers().count())
    }
}

pub(crate) struct Joining {
    pub(crate) joiner: Box<Joiner>,
    /// Attempts in a row that got no answer.
    pub(crate) failures: u32,
}

impl Joining {
    pub(crate) fn send(&mut self, edit: &Edit) -> Result<(), Error> {
        self.joiner.send(&write_edit(edit))
    }

    pub(crate) fn describe(&self) -> &'static str {
        match (self.joiner.is_connected(), self.joiner.id(), self.failures) {
            (true, ..) => "Joined",
            (false, Some(_), _) => "The link broke. Trying again…",
            (false, None, 0) => "Joining…",
            (false, None, _) => "No answer: check the address and the secret. Trying again…",
        }
    }
}

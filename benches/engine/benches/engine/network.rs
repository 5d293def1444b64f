//! The processor time of all ends of a session together, on a simulated link.

use std::time::Duration;

use jogak_bench::Suite;
use jogak_engine::{Level, Mesh};
use jogak_net::{
    Conditions, Host, HostEvent, Joiner, JoinerEvent, Secret, Settings, SimulatedLink,
};

use crate::case;
use crate::world::tree;

struct Team {
    link: SimulatedLink,
    host: Host,
    joiners: Vec<Joiner>,
}

impl Team {
    fn new(joiners: usize, loss: f64) -> Self {
        let delay = Duration::from_millis(20);
        let link = SimulatedLink::new(1, Conditions { loss, delay, ..Conditions::default() });
        let (secret, settings) = (Secret::generate(), Settings::new("bench"));
        let host = Host::new(link.socket(), &secret, settings);
        let join = |_| Joiner::new(link.socket(), host.address(), &secret, settings);
        let mut team = Self { joiners: (0..joiners).map(join).collect(), link, host };
        team.deliver(joiners);
        team
    }

    /// Runs frames until the joiners have had so many snapshots and messages.
    fn deliver(&mut self, mut count: usize) {
        while count > 0 {
            let now = self.link.advance(Duration::from_millis(16));
            for event in self.host.poll(now) {
                if let HostEvent::Joined(peer) = event {
                    self.host.send_snapshot(peer, Vec::new()).unwrap();
                }
            }
            let events = self.joiners.iter_mut().flat_map(|joiner| joiner.poll(now));
            count -= events
                .filter(|it| matches!(it, JoinerEvent::Snapshot(_) | JoinerEvent::Message(_)))
                .count();
        }
    }
}

pub(crate) fn cases(suite: &mut Suite, actors: usize) {
    case(suite, "net/join-64", || (), |(), watch| drop(watch.time(|| Team::new(64, 0.0))));
    let level =
        || Level::new(vec![tree(actors, 1, |it| it.with(Mesh::default()))]).to_bytes().unwrap();
    case(
        suite,
        "net/snapshot",
        || (Team::new(1, 0.05), level()),
        |(team, level), watch| {
            let peer = team.host.peers().next().unwrap();
            team.host.send_snapshot(peer, level.clone()).unwrap();
            watch.time(|| team.deliver(1));
        },
    );
    for joiners in [1, 64] {
        case(
            suite,
            &format!("net/messages-to-{joiners}"),
            || Team::new(joiners, 0.05),
            |team, watch| {
                watch.time(|| {
                    (0..actors / joiners).for_each(|_| team.host.broadcast(&[7; 100]).unwrap());
                    team.deliver(actors / joiners * joiners);
                });
            },
        );
    }
}

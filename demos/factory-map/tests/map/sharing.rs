use std::net::SocketAddr;
use std::time::Duration;

use factory_map::{Builder, Building, Factory, Model, PLACEABLE, PROTOCOL, Progress, Source, wire};
use fastrand::Rng;
use glam::Vec2;
use jogak_net::{Conditions, Host, Joiner, Secret, Session, Settings, SimulatedLink};
use jogak_shell::Executor;

use crate::{contents, load, random_edit};

const FRAME: Duration = Duration::from_micros(16_667);

fn encode(factory: &Factory) -> Vec<u8> {
    Executor::block_on(async |budget| wire::encode(factory, budget).await)
}

/// A host and its joiners at 100 ms round trip and 5% loss, on 1 MB/s.
struct Party {
    link: SimulatedLink,
    members: Vec<(Model, Executor, SocketAddr)>,
}

impl Party {
    fn new(seed: u64, source: Source, joiners: usize) -> Self {
        let delay = Duration::from_millis(50);
        let link = SimulatedLink::new(seed, Conditions { loss: 0.05, delay, ..Default::default() });
        let (secret, config) = (Secret::generate(), Settings::new(PROTOCOL));
        let host = Host::new(link.socket(), &secret, config);
        let member = |address, session| (Model::new(Some(session)), Executor::default(), address);
        let address = host.address();
        let mut members = vec![member(address, Session::Host(host.into()))];
        for _ in 0..joiners {
            let joiner = Joiner::new(link.socket(), address, &secret, config);
            members.push(member(joiner.address(), Session::Joiner(joiner.into())));
        }
        let (host, executor, _) = &mut members[0];
        host.load(source, executor);
        executor.run(Duration::MAX);
        Self { link, members }
    }

    fn frame(&mut self, budget: Duration) -> Duration {
        let now = self.link.advance(FRAME);
        for (model, executor, _) in &mut self.members {
            model.update(now, executor, drop).unwrap();
            executor.run(budget);
        }
        now
    }

    fn factory(&self, member: usize) -> Option<&Factory> {
        self.members[member].0.factory()
    }

    fn agrees(&self) -> bool {
        let host = self.factory(0).map(contents);
        (1..self.members.len()).all(|member| self.factory(member).map(contents) == host)
    }
}

fn scattered(count: usize) -> Source {
    let (mut builder, mut random) = (Builder::default(), Rng::with_seed(2));
    for _ in 0..count {
        let (index, class) = builder.class(PLACEABLE[random.usize(..PLACEABLE.len())]).unwrap();
        let at = (Vec2::new(random.f32(), random.f32()) - 0.5) * 8000.0;
        let (height, angle) = (random.f32() * 500.0, random.f32() * 7.0);
        let building = Building::new(index, at, height, angle, class.size.truncate());
        builder.push(Some(building), &[]).unwrap();
    }
    Source::Snapshot(encode(&builder.finish()))
}

#[test]
fn a_hundred_thousand_scattered_buildings_arrive_within_five_seconds() {
    let source = scattered(100_000);
    for seed in 0..3 {
        let (mut party, mut now) = (Party::new(seed, source.clone(), 1), Duration::ZERO);
        while party.factory(1).is_none() {
            now = party.frame(Duration::MAX);
            assert!(now < Duration::from_secs(5));
        }
        let sent = party.link.bytes_sent(party.members[0].2);
        println!("arrived after {now:.2?}, in {sent} bytes");
        assert!(party.agrees() && sent as f64 <= 1e6 * now.as_secs_f64());
    }
}

/// With no budget, encoding and decoding take many frames, and edits fall into every stage.
#[test]
fn no_edit_is_lost_to_a_transfer_a_break_or_a_reload() {
    let (mut party, mut random) = (Party::new(3, scattered(6000), 2), Rng::with_seed(3));
    let (mut placed, mut cut_at) = (0, None);
    for frame in 0..1100 {
        let member = random.usize(..3);
        if let Some(factory) = party.factory(member) {
            let edit = random_edit(&mut random, factory, Vec2::ZERO, 100.0);
            placed += u32::from(matches!(edit, factory_map::Edit::Place { .. }));
            party.members[member].0.edit(edit).unwrap();
        }
        if matches!(party.members[2].0.progress(), Some(("Receiving", _))) {
            cut_at.get_or_insert(frame);
        }
        party.link.set_cut(party.members[2].2, cut_at.is_some_and(|at| frame < at + 240));
        party.frame(Duration::ZERO);
    }
    (0..200).for_each(|_| _ = party.frame(Duration::ZERO));
    assert!(cut_at.is_some() && party.agrees());
    assert_eq!(party.factory(2).unwrap().ids(), 6000 + placed);

    let (host, executor, _) = &mut party.members[0];
    host.load(Source::Generated(3000), executor);
    for _ in 0..200 {
        let edit = random_edit(&mut random, party.factory(1).unwrap(), Vec2::ZERO, 100.0);
        party.members[1].0.edit(edit).unwrap();
        party.frame(Duration::ZERO);
    }
    (0..200).for_each(|_| _ = party.frame(Duration::MAX));
    assert!(party.agrees() && party.factory(1).unwrap().ids() < 3200);
}

#[test]
fn a_snapshot_keeps_paths_and_gaps_and_refuses_every_truncation() {
    let (mut factory, mut random) = (load(Source::Generated(150)), Rng::with_seed(4));
    (0..40).for_each(|_| _ = factory.apply(&random_edit(&mut random, &factory, Vec2::ZERO, 50.0)));
    let bytes = encode(&factory);
    let decode = |bytes| {
        Executor::block_on(async |budget| wire::decode(bytes, &Progress::default(), budget).await)
    };
    assert!(contents(&decode(&bytes).unwrap()) == contents(&factory));
    assert!((0..bytes.len()).all(|length| decode(&bytes[..length]).is_err()));
}

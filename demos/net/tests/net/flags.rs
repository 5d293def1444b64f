use std::time::{Duration, Instant};

use clap::Parser;
use jogak_net::*;

#[derive(Parser)]
struct Options {
    #[command(flatten)]
    net: Args,
}

fn parse(flags: &str) -> Result<Args, clap::Error> {
    Ok(Options::try_parse_from(["demo"].into_iter().chain(flags.split_whitespace()))?.net)
}

#[test]
fn a_host_stays_on_loopback_unless_told_otherwise() {
    for (flags, address) in [
        ("--host", "127.0.0.1:7460"),
        ("--host 9000", "127.0.0.1:9000"),
        ("--host localhost:9000", "127.0.0.1:9000"),
        ("--host 0.0.0.0", "0.0.0.0:7460"),
        ("--host [::1]:5", "[::1]:5"),
    ] {
        assert_eq!(parse(flags).unwrap().host.unwrap().to_string(), address);
    }
    for flags in ["--host level.json5", "--host --join", "--bandwidth 0"] {
        assert!(parse(flags).is_err(), "{flags}");
    }
    let open = |flags| parse(flags).unwrap().open(Settings::new("test"));
    assert!(matches!(open(""), Ok(None)));
    assert!(matches!(open("--host 0 --secret short"), Err(Error::WeakSecret)));
}

#[test]
fn the_invitation_joins_over_udp() {
    let open = |flags: &str| parse(flags).unwrap().open(Settings::new("test")).unwrap().unwrap();
    let Session::Host(mut host) = open("--host 0") else { panic!("not a host") };
    let Session::Joiner(mut joiner) = open(&host.invitation()) else { panic!("not a joiner") };
    let start = Instant::now();
    while !joiner.poll(start.elapsed()).contains(&JoinerEvent::Snapshot(vec![7; 100_000])) {
        if let [HostEvent::Joined(peer)] = host.poll(start.elapsed())[..] {
            host.send_snapshot(peer, vec![7; 100_000]).unwrap();
        }
        assert!(start.elapsed() < Duration::from_secs(120), "no snapshot");
        std::thread::sleep(Duration::from_millis(2));
    }
}

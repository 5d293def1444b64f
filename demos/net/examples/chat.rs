//! A chat whose late joiners get the history. Run it with `--host`, then with the flags it prints.

use std::{io::stdin, sync::mpsc, thread, time::Duration, time::Instant};

use clap::Parser;
use jogak_net::{Args, HostEvent, JoinerEvent, Session, Settings};

#[derive(Parser)]
struct Options {
    #[command(flatten)]
    net: Args,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let session = Options::parse().net.open(Settings::new("chat 1"))?;
    let mut session = session.ok_or("give --host or --join")?;
    if let Session::Host(host) = &session {
        println!("Others join with: {}", host.invitation());
    }
    let (sender, typed) = mpsc::channel();
    thread::spawn(move || stdin().lines().map_while(Result::ok).try_for_each(|l| sender.send(l)));
    let show = |text: &[u8]| {
        String::from_utf8_lossy(text).lines().for_each(|line| println!("{}", line.escape_debug()));
    };

    let (start, mut history) = (Instant::now(), Vec::new());
    loop {
        let mut lines: Vec<_> = typed.try_iter().map(|line| (line + "\n").into_bytes()).collect();
        match &mut session {
            Session::Host(host) => {
                for event in host.poll(start.elapsed()) {
                    match event {
                        HostEvent::Joined(peer) => host.send_snapshot(peer, history.clone())?,
                        HostEvent::Message(_, line) => lines.push(line),
                        HostEvent::Left(peer) => println!("({} left)", peer.0),
                    }
                }
                for line in lines {
                    show(&line);
                    host.broadcast(&line)?;
                    history.extend(line);
                }
            }
            Session::Joiner(joiner) => {
                lines.iter().try_for_each(|line| joiner.send(line))?;
                for event in joiner.poll(start.elapsed()) {
                    match event {
                        JoinerEvent::Snapshot(text) | JoinerEvent::Message(text) => show(&text),
                        other => println!("({other:?})"),
                    }
                }
            }
        }
        thread::sleep(Duration::from_millis(16));
    }
}

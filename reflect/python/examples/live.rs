//! Calls `tick(counter)` in `FOLDER/main.py` once a second. Edit the script while it runs.

use std::time::Duration;

use jogak_python::{Module, Scripts, Settings, Shared};
use jogak_reflect::Reflect;

/// Lives in Rust, so it outlasts every reload.
#[derive(Reflect, Default)]
struct Counter {
    value: i64,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).ok_or("give a folder that has a main.py")?;
    let mut host = Module::new("host");
    host.function("say(text): Prints from Rust.", |text: String| println!("{text}"));
    println!("The scripts can import this as `host`:\n\n{}", host.class::<Counter>().stub()?);

    let (mut scripts, counter) =
        (Scripts::new(host, Settings::default())?, Shared::new(Counter::default()));
    scripts.watch(folder)?;
    loop {
        let reloaded = scripts.poll().unwrap_or(Ok(()));
        if let Err(error) = reloaded.and(scripts.call::<()>("main.tick", counter.handle())) {
            eprintln!("{error}");
        }
        println!("The counter is at {}.", counter.lock().value);
        std::thread::sleep(Duration::from_secs(1));
    }
}

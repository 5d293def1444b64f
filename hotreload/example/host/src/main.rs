//! Runs `../game`, and swaps in each edit to it. With `--no-default-features` the game is linked.

use std::time::Duration;

use bounce_api::{Game, SCREEN, Screen};
use jogak_hotreload::{Error, Hot};

const FRAME: Duration = Duration::from_millis(33);

struct Terminal;

impl Screen for Terminal {
    fn show(&self, line: &str) {
        eprint!("\r{line}");
    }
}

fn main() {
    if let Err(error) = run() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn run() -> Result<(), Error> {
    SCREEN.provide(Terminal);
    #[cfg(feature = "reload")]
    let mut game = Hot::<dyn Game>::from_cargo(jogak_hotreload::cargo!("bounce-game"))?;
    #[cfg(not(feature = "reload"))]
    let mut game = Hot::<dyn Game>::linked::<bounce_game::Ball>()?;
    loop {
        match game.reload() {
            Some(Ok(swap)) => {
                eprint!("\nlive {:.0?} after the build\n{}", swap.latency, swap.report)
            }
            Some(Err(error)) => eprintln!("\n{error}"),
            None => {}
        }
        if let Err(panic) = game.update(FRAME.as_secs_f32()) {
            eprintln!("\nthe game {panic}");
        }
        std::thread::sleep(FRAME);
    }
}

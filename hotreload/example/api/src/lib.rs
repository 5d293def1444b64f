//! What the example's host and game share. An edit here needs a restart.

jogak_hotreload::interface! {
    /// The game, which the library implements.
    #[library]
    pub trait Game {
        /// Advances by one frame.
        fn update(&mut self, seconds: f32);
    }

    /// The terminal, which the host implements.
    #[host(SCREEN)]
    pub trait Screen {
        /// Replaces the line that is shown.
        fn show(&self, line: &str);
    }
}

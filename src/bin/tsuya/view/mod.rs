//! `tsuya view`: a window that refines its picture, and follows the mouse and the scene's files.

mod canvas;
mod controls;
mod flags;
mod studio;
mod window;

use std::time::Instant;

pub use flags::View;
use winit::event_loop::EventLoop;

use crate::console::Failure;

pub fn run(arguments: &View) -> Result<(), Failure> {
    crate::input::require_file(&arguments.input, "view")?;
    let start = Instant::now();
    let no_display = || {
        Failure::File(
            "there is no display to open a window on: `tsuya render --show` draws the picture in the terminal"
                .to_owned(),
        )
    };
    let event_loop = EventLoop::with_user_event().build().map_err(|_| no_display())?;
    arguments.picture.start_threads()?;
    let (studio, proxy) = (studio::Studio::load(arguments)?, event_loop.create_proxy());
    let (orders, inbox) = std::sync::mpsc::channel();
    let mut window = window::Viewer::new(arguments, studio.wish(), orders, start);
    let is_stale = window.staleness();
    std::thread::scope(|scope| {
        scope.spawn(move || studio.serve(&inbox, &is_stale, &|news| _ = proxy.send_event(news)));
        let outcome =
            event_loop.run_app(&mut window).map_err(|error| Failure::File(format!("the window has failed: {error}")));
        window.close().and(outcome)
    })
}

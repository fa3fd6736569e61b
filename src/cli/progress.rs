//! A line at the terminal that shows that long work is going on.

use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::fs::disk;

/// Most runs are over by then, and show nothing.
const DELAY: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(200);

pub type Terminal = Box<dyn Write + Send>;

pub struct ProgressLine {
    stop: Sender<()>,
    drawer: JoinHandle<Terminal>,
}

impl ProgressLine {
    /// `None` if no thread can be started.
    pub fn start(mut terminal: Terminal) -> Option<Self> {
        let (stop, stopped) = mpsc::channel();
        let start = Instant::now();
        let drawer = thread::Builder::new().spawn(move || {
            let mut wait = DELAY;
            let mut width = 0;
            while stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let line = format!(
                    "working: {} s, files read: {}",
                    start.elapsed().as_secs(),
                    disk::files_opened()
                );
                let _ = write!(terminal, "\r{line}");
                (wait, width) = (REDRAW, line.len());
            }
            if width > 0 {
                let _ = write!(terminal, "\r{:width$}\r", "");
            }
            terminal
        });
        Some(Self {
            stop,
            drawer: drawer.ok()?,
        })
    }

    /// Wipes the line, and gives the terminal back.
    pub fn finish(self) -> Option<Terminal> {
        drop(self.stop);
        self.drawer.join().ok()
    }
}

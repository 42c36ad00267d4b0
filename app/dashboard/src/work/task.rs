//! A thread's work, as the window sees it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;
use std::time::Duration;

use egui::Context;
use hashgrove_protocol::Progress;
use web_time::Instant;

use crate::host::Notice;

/// How many updates a frame takes at most, and so how far the work may run ahead of the window.
const BACKLOG: usize = 4096;
/// Drawing takes time from the device that is being measured, so updates share a frame.
const FRAME_DELAY: Duration = Duration::from_millis(100);
const MAX_MESSAGES: usize = 20;

std::cfg_select! {
    // A page has one thread. So the work is done at once, and all its updates wait for the next frames.
    target_arch = "wasm32" => {
        use std::sync::mpsc::{Sender, channel};

        fn start(work: impl FnOnce()) {
            work();
        }
    }
    _ => {
        use std::sync::mpsc::SyncSender as Sender;

        fn channel<T>() -> (Sender<T>, Receiver<T>) {
            std::sync::mpsc::sync_channel(BACKLOG)
        }

        fn start(work: impl FnOnce() + Send + 'static) {
            std::thread::spawn(work);
        }
    }
}

enum Update<T> {
    Item(T),
    Notice(Notice),
    Ended,
}

/// The thread's side.
pub struct Reporter<T> {
    updates: Sender<Update<T>>,
    context: Context,
    stop: Arc<AtomicBool>,
}

impl<T> Reporter<T> {
    pub fn item(&self, item: T) {
        self.send(Update::Item(item));
    }

    pub fn notice(&self, notice: Notice) {
        self.send(Update::Notice(notice));
    }

    fn send(&self, update: Update<T>) {
        // A task that is gone has asked for a stop.
        _ = self.updates.send(update);
        self.context.request_repaint_after(FRAME_DELAY);
    }

    pub fn should_stop(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

/// Dropping it stops the work.
pub struct Task<T> {
    /// The results so far.
    pub items: Vec<T>,
    /// What the work has said that is no failure.
    pub messages: Vec<String>,
    pub failures: Vec<String>,
    pub progress: Progress,
    began: Instant,
    /// The updates still to be taken in. `None` once the work has ended.
    updates: Option<Receiver<Update<T>>>,
    stop: Arc<AtomicBool>,
}

/// A task that has not been started.
impl<T> Default for Task<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            messages: Vec::new(),
            failures: Vec::new(),
            progress: Progress::default(),
            began: Instant::now(),
            updates: None,
            stop: Arc::default(),
        }
    }
}

impl<T: Send + 'static> Task<T> {
    pub fn spawn(
        context: &Context,
        work: impl FnOnce(&Reporter<T>) -> Result<(), String> + Send + 'static,
    ) -> Self {
        let (mut task, (sender, receiver)) = (Self::default(), channel());
        let reporter = Reporter { updates: sender, context: context.clone(), stop: task.stop.clone() };
        start(move || {
            if let Err(cause) = work(&reporter) {
                reporter.notice(Notice::Failure(cause));
            }
            reporter.send(Update::Ended);
        });
        task.updates = Some(receiver);
        context.request_repaint();
        task
    }
}

impl<T> Task<T> {
    /// Takes in what has happened since the last frame.
    pub fn poll(&mut self, context: &Context) {
        for _ in 0..BACKLOG {
            match self.updates.as_ref().and_then(|updates| updates.try_recv().ok()) {
                Some(Update::Item(item)) => self.items.push(item),
                Some(Update::Notice(Notice::Message(text))) => note(&mut self.messages, text),
                Some(Update::Notice(Notice::Failure(cause))) => note(&mut self.failures, cause),
                Some(Update::Notice(Notice::Progress(progress))) => self.progress = progress,
                Some(Update::Ended) => self.updates = None,
                None => return,
            }
        }
        context.request_repaint();
    }

    pub fn is_running(&self) -> bool {
        self.updates.is_some()
    }

    pub fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    pub fn was_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    pub fn age(&self) -> Duration {
        self.began.elapsed()
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.stop();
    }
}

fn note(notes: &mut Vec<String>, text: String) {
    if notes.len() < MAX_MESSAGES && !notes.contains(&text) {
        notes.push(text);
    }
}

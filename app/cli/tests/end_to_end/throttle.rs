//! A slow link to a test's own server.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

/// A proxy on loopback for one connection, and the bytes that have crossed it either way.
pub struct Throttle {
    pub address: String,
    bytes: Arc<AtomicUsize>,
}

impl Throttle {
    pub fn to(server: String, megabits: f64) -> Self {
        let (listener, bytes) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<AtomicUsize>::default());
        let throttle = Self { address: listener.local_addr().unwrap().to_string(), bytes: bytes.clone() };
        thread::spawn(move || {
            let ends = [listener.accept().unwrap().0, TcpStream::connect(server).unwrap()];
            let carry = |mut from: &TcpStream, mut to: &TcpStream| {
                let mut piece = [0; 8192];
                while let Ok(length @ 1..) = from.read(&mut piece) {
                    thread::sleep(Duration::from_secs_f64(8e-6 * length as f64 / megabits));
                    bytes.fetch_add(length, Ordering::Relaxed);
                    _ = to.write_all(&piece[..length]);
                }
                _ = to.shutdown(Shutdown::Both);
            };
            thread::scope(|scope| {
                scope.spawn(|| carry(&ends[0], &ends[1]));
                carry(&ends[1], &ends[0]);
            });
        });
        throttle
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }
}

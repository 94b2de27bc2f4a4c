//! Small dead cycles that own something much larger, or scarcer, than themselves.

use crate::meter::*;
use crate::support::*;
use gc::{Gc, Trace};
use std::collections::VecDeque;
use std::fs::File;
use std::io::BufReader;
use std::rc::Rc;
use std::sync::Arc;

const MIB: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
struct Server {
    requests: usize,
    /// How many are in use at once.
    open: usize,
    /// Whether a cycle gets its resource only after it is made.
    is_late: bool,
    /// The live heap has 5,000 objects, and a buffer of this size.
    cache_bytes: usize,
}

impl Server {
    const FEW: Server = Server {
        requests: 100,
        open: 0,
        is_late: true,
        cache_bytes: 0,
    };

    /// The most dead cycles that there are at once. It stops once there are `limit`.
    fn most_dead<R: Trace + 'static>(self, limit: usize, resource: fn() -> R) -> usize {
        on_new_heap(|| {
            let cache = Vec::<u8>::with_capacity(self.cache_bytes);
            let model = (ring(5000), Gc::new(cache));
            gc::collect();
            let (exists, mut open, mut most) = (Rc::new(()), VecDeque::new(), 0);
            for _ in 0..self.requests {
                let first = (!self.is_late).then(resource);
                let request = looped((first, exists.clone(), model.0.clone()));
                request.contents.borrow_mut().0.get_or_insert_with(resource);
                open.push_back(touched(request));
                open.drain(..open.len().saturating_sub(self.open));
                most = most.max(Rc::strong_count(&exists) - 1 - open.len());
                if most >= limit {
                    break;
                }
            }
            most
        })
    }

    #[track_caller]
    fn assert_fewer_than<R: Trace + 'static>(self, limit: usize, resource: fn() -> R) {
        assert!(self.most_dead(limit, resource) < limit, "{self:?}");
    }
}

#[test]
fn buffers_that_are_given_to_a_few_cycles_after_they_are_made() {
    Server::FEW.assert_fewer_than(6, || Vec::<u8>::with_capacity(8 * MIB));
    Server::FEW.assert_fewer_than(6, || String::with_capacity(8 * MIB));
    Server::FEW.assert_fewer_than(6, || vec![Vec::<u8>::with_capacity(8 * MIB)]);
    Server::FEW.assert_fewer_than(6, || Vec::<Gc<Node>>::with_capacity(MIB));
}

#[test]
fn shared_payloads_with_no_other_owner() {
    for is_late in [false, true] {
        let server = Server {
            is_late,
            ..Server::FEW
        };
        server.assert_fewer_than(24, || Rc::<[u8]>::from(vec![0; MIB]));
        server.assert_fewer_than(24, || Arc::<str>::from(" ".repeat(MIB)));
    }
}

#[test]
fn a_payload_that_all_share_brings_no_collection_for_each() {
    let payload = Rc::<[u8]>::from(vec![0; 8 * MIB]);
    let _owners: Vec<_> = (0..20_000)
        .map(|_| touched(looped(payload.clone())))
        .collect();
    assert!(gc::stats().objects_traced < 16 * 20_000);
}

/// The tests share the process's descriptors, of which there may be only 1,024.
const DESCRIPTORS: usize = 400;

const BUSY: Server = Server {
    requests: 2000,
    cache_bytes: 256 * MIB,
    ..Server::FEW
};

fn file() -> File {
    File::open(env!("CARGO_MANIFEST_PATH")).unwrap()
}

#[test]
fn descriptors_beside_a_large_live_heap() {
    for is_late in [false, true] {
        let server = Server { is_late, ..BUSY };
        server.assert_fewer_than(DESCRIPTORS, file);
        server.assert_fewer_than(DESCRIPTORS, || vec![Box::new(BufReader::new(file()))]);
        #[cfg(unix)]
        server.assert_fewer_than(DESCRIPTORS / 2, || {
            std::os::unix::net::UnixStream::pair().unwrap()
        });
    }
}

#[test]
fn descriptors_in_cycles_that_grow_old() {
    let server = Server {
        open: 50,
        cache_bytes: 16 * MIB,
        ..BUSY
    };
    server.assert_fewer_than(DESCRIPTORS, file);
}

#[cfg(unix)]
#[test]
fn child_processes() {
    let server = Server {
        requests: 40,
        ..BUSY
    };
    server.assert_fewer_than(30, || {
        let mut child = std::process::Command::new("true").spawn().unwrap();
        child.wait().unwrap();
        child
    });
}

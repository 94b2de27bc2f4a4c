//! The long-lived state of a server.

use super::*;

type Link = Option<Ptr<RefCell<Cached>>>;

#[derive(Trace)]
struct Cached {
    key: usize,
    body: String,
    newer: Link,
    older: Link,
}

#[derive(Default)]
struct Cache {
    entries: HashMap<usize, Ptr<RefCell<Cached>>>,
    newest: Link,
    oldest: Link,
}

impl Cache {
    fn unlink(&mut self, entry: &RefCell<Cached>) {
        let mut entry = entry.borrow_mut();
        let (newer, older) = (entry.newer.take(), entry.older.take());
        match &newer {
            Some(newer) => newer.borrow_mut().older = older.clone(),
            None => self.newest = older.clone(),
        }
        match older {
            Some(older) => older.borrow_mut().newer = newer,
            None => self.oldest = newer,
        }
    }

    fn make_newest(&mut self, entry: Ptr<RefCell<Cached>>) {
        match &self.newest {
            Some(newest) => newest.borrow_mut().newer = Some(entry.clone()),
            None => self.oldest = Some(entry.clone()),
        }
        entry.borrow_mut().older = self.newest.take();
        self.newest = Some(entry);
    }

    fn evict(&mut self) {
        let oldest = self.oldest.clone().expect("the cache is not empty");
        self.unlink(&oldest);
        self.entries.remove(&oldest.borrow().key);
    }

    /// Returns the length of the body.
    fn fetch(&mut self, key: usize) -> usize {
        let entry = if let Some(entry) = self.entries.get(&key).cloned() {
            self.unlink(&entry);
            entry
        } else {
            let body = key.to_string();
            let entry = Ptr::new(RefCell::new(Cached {
                key,
                body,
                newer: None,
                older: None,
            }));
            self.entries.insert(key, entry.clone());
            entry
        };
        let length = entry.borrow().body.len();
        self.make_newest(entry);
        length
    }
}

pub fn lru_cache(scale: Scale) -> usize {
    let capacity = 20_000 * scale;
    let mut cache = Cache::default();
    let mut rng = Rng::new();
    let mut total = 0;
    for _ in 0..150_000 * scale {
        total += cache.fetch(rng.skewed_below(3 * capacity));
        if cache.entries.len() > capacity {
            cache.evict();
        }
    }
    if !COLLECTS {
        for entry in cache.entries.values() {
            let mut entry = entry.borrow_mut();
            (entry.newer, entry.older) = (None, None);
        }
    }
    total
}

#[derive(Trace, Default)]
struct Connection {
    user: RefCell<Option<Ptr<User>>>,
}

#[derive(Trace)]
struct User {
    connection: Ptr<Connection>,
    transcript: RefCell<Vec<u8>>,
}

fn connect() -> Ptr<Connection> {
    let connection = Ptr::new(Connection::default());
    let user = User {
        connection: connection.clone(),
        transcript: RefCell::default(),
    };
    connection.user.replace(Some(Ptr::new(user)));
    connection
}

fn hang_up(connection: Ptr<Connection>) {
    if !COLLECTS {
        connection.user.take();
    }
}

/// Each message adds to a transcript, which reaches about 128 KiB before its connection closes.
pub fn slow_buffers(scale: Scale) -> usize {
    let mut open: Vec<_> = (0..50 * scale).map(|_| connect()).collect();
    let mut rng = Rng::new();
    let mut total = 0;
    for number in 0..300_000 * scale {
        let at = rng.below(open.len());
        let message = black_box(Ptr::new([number as u8; 256]));
        let user = open[at].user.borrow().clone().expect("it is open");
        user.transcript.borrow_mut().extend_from_slice(&*message);
        if rng.one_in(512) {
            total += user.transcript.borrow().len();
            hang_up(std::mem::replace(&mut open[at], connect()));
        }
    }
    open.into_iter().for_each(hang_up);
    total
}

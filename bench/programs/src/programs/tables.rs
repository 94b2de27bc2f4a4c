//! Tables of handles.

use super::*;
use std::collections::HashSet;
use std::fmt::Write;

/// An editor lexes its open files again and again.
pub fn interner(scale: Scale) -> usize {
    let vocabulary = 40_000 * scale;
    let mut words: HashSet<Ptr<str>> = HashSet::new();
    let mut files: Vec<Ptr<Vec<_>>> = (0..100 * scale).map(|_| Ptr::default()).collect();
    let mut spelling = String::new();
    let mut rng = Rng::new();
    let mut total = 0;
    for edit in 1..=500 * scale {
        let intern = |_| {
            spelling.clear();
            write!(spelling, "name_{}", rng.skewed_below(vocabulary)).expect("a String grows");
            words.get(&*spelling).cloned().unwrap_or_else(|| {
                let word = Ptr::<str>::from(&*spelling);
                words.insert(word.clone());
                word
            })
        };
        let tokens = Ptr::new((0..400).map(intern).collect());
        let at = rng.below(files.len());
        files[at] = tokens;
        if edit % files.len() == 0 {
            words.retain(|word| Ptr::strong_count(word) > 1);
            total += words.len();
        }
    }
    total
}

#[derive(Trace)]
struct Customer {
    name: String,
    owes: Cell<usize>,
}

#[derive(Trace)]
struct Order {
    customer: Ptr<Customer>,
    amount: Cell<usize>,
}

#[derive(Trace)]
struct Shop {
    customers: Vec<Ptr<Customer>>,
    orders: RefCell<HashMap<usize, Ptr<Order>>>,
}

impl Shop {
    /// Places an order, or adds to it, or settles it. Returns what was paid.
    fn handle(&self, id: usize, rng: &mut Rng) -> usize {
        let found = self.orders.borrow().get(&id).cloned();
        match found {
            None => {
                let customer = rng.pick(&self.customers).clone();
                let order = Ptr::new(Order {
                    customer,
                    amount: Cell::new(0),
                });
                self.orders.borrow_mut().insert(id, order);
                0
            }
            Some(order) if rng.one_in(3) => {
                self.orders.borrow_mut().remove(&id);
                order
                    .customer
                    .owes
                    .set(order.customer.owes.get() - order.amount.get());
                order.amount.get() + order.customer.name.len()
            }
            Some(order) => {
                order.amount.set(order.amount.get() + 5);
                order.customer.owes.set(order.customer.owes.get() + 5);
                0
            }
        }
    }
}

pub fn handle_map(scale: Scale) -> usize {
    let customer = |id: usize| {
        Ptr::new(Customer {
            name: id.to_string(),
            owes: Cell::new(0),
        })
    };
    let customers = (0..5_000 * scale).map(customer).collect();
    let shop = Ptr::new(Shop {
        customers,
        orders: RefCell::default(),
    });
    let ids = 80_000 * scale;
    let mut rng = Rng::new();
    let request = |_| black_box(shop.clone()).handle(rng.below(ids), &mut rng);
    (0..250_000 * scale).map(request).sum()
}

#[derive(Trace)]
struct Paragraph {
    length: usize,
    style: Ptr<String>,
}

/// A renderer remembers where it broke each paragraph into lines, and is not told when one dies.
pub fn side_table(scale: Scale) -> usize {
    let style = Ptr::new(String::from("body"));
    let paragraph = |rng: &mut Rng| {
        Ptr::new(Paragraph {
            length: rng.below(600),
            style: style.clone(),
        })
    };
    let mut rng = Rng::new();
    let mut text: Vec<_> = (0..15_000 * scale).map(|_| paragraph(&mut rng)).collect();
    let layouts: WeakMap<Paragraph, Ptr<[usize]>> = WeakMap::new();
    let mut total = 0;
    for _ in 0..150_000 * scale {
        let at = rng.below(text.len());
        if rng.one_in(4) {
            text[at] = paragraph(&mut rng);
        }
        let breaks = layouts.get(&text[at]).unwrap_or_else(|| {
            let breaks: Ptr<[usize]> = (0..text[at].length).step_by(80).collect();
            layouts.insert(&text[at], breaks.clone());
            breaks
        });
        total += breaks.len();
    }
    total
}

#[derive(Trace, Clone)]
enum Column {
    Numbers(Ptr<[usize]>),
    Labels(Ptr<[Ptr<String>]>),
}

/// A data frame, whose columns are immutable arrays of 1,024 to 8,192 words.
pub fn large_objects(scale: Scale) -> usize {
    let labels: Vec<_> = (0..500).map(|id| Ptr::new(id.to_string())).collect();
    let column = |rng: &mut Rng| {
        let rows = 0..1_024 + rng.below(7_169);
        if rng.one_in(4) {
            Column::Labels(rows.map(|_| rng.pick(&labels).clone()).collect())
        } else {
            Column::Numbers(rows.collect())
        }
    };
    let mut rng = Rng::new();
    let mut frame: Vec<_> = (0..150 * scale).map(|_| column(&mut rng)).collect();
    let mut total = 0;
    for _ in 0..3_000 * scale {
        let at = rng.below(frame.len());
        frame[at] = column(&mut rng);
        total += match black_box(rng.pick(&frame).clone()) {
            Column::Numbers(numbers) => *rng.pick(&numbers),
            Column::Labels(labels) => rng.pick(&labels).len(),
        };
    }
    total
}

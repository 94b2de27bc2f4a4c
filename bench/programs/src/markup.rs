//! Generates a long page of HTML, with the mix of tags and the small mistakes of a real one.

use crate::random::Rng;

const WORDS: &[&str] = &[
    "the ",
    "of ",
    "and ",
    "river ",
    "council ",
    "measured ",
    "between ",
    "northern ",
    "since ",
    "1984 ",
    "harbour, ",
    "report. ",
    "caf\u{e9} ",
    "which ",
    "railway ",
    "&amp; ",
];

/// A page of about this many bytes.
pub fn page(bytes: usize, rng: Rng) -> String {
    let mut page = Page {
        html: String::from("<!DOCTYPE html><title>News</title>"),
        rng,
    };
    page.section(bytes, 3);
    page.html
}

struct Page {
    html: String,
    rng: Rng,
}

impl Page {
    fn element(&mut self, tag: &str, attributes: &str, fill: impl FnOnce(&mut Self)) {
        self.html.extend(["<", tag, attributes, ">"]);
        fill(self);
        self.html.extend(["</", tag, ">"]);
    }

    fn repeat(&mut self, most: usize, mut add: impl FnMut(&mut Self)) {
        (0..=self.rng.below(most)).for_each(|_| add(self));
    }

    /// Sections nest, so that no list of siblings is long enough for its drop to overflow the stack.
    fn section(&mut self, bytes: usize, depth: usize) {
        let end = self.html.len() + bytes;
        while self.html.len() < end {
            if depth == 0 {
                self.article();
            } else {
                self.element("section", "", |page| {
                    page.section(bytes.div_ceil(6), depth - 1)
                });
            }
            self.html.push('\n');
        }
    }

    fn article(&mut self) {
        let id = format!(" id=\"story-{}\"", self.html.len());
        self.element("article", &id, |page| {
            page.element("h2", "", Self::words);
            page.element("p", " class=\"text lead\"", Self::phrases);
            page.repeat(6, Self::block);
        });
    }

    fn block(&mut self) {
        match self.rng.below(10) {
            0 => self.element("div", " class=\"box ad\" data-slot=top", Self::list),
            1 => self.element("div", " class=box", |page| page.repeat(3, Self::block)),
            2 | 3 => self.list(),
            4 => self.element("table", "", |page| page.repeat(5, Self::row)),
            5 => self
                .html
                .push_str("<!-- figure --><img src=\"/map.png\" alt=\"A map\" width=640>"),
            _ => self.element("p", " class=text", Self::phrases),
        }
        self.html.push_str("\n  ");
    }

    fn list(&mut self) {
        self.element("ul", "", |page| {
            page.repeat(6, |page| page.element("li", "", Self::link))
        });
    }

    fn row(&mut self) {
        self.element("tr", "", |page| {
            (0..3).for_each(|_| page.element("td", "", Self::words))
        });
        if self.rng.one_in(20) {
            self.html
                .push_str("stray text, which the parser moves out of the table");
        }
    }

    fn phrases(&mut self) {
        self.repeat(5, |page| {
            page.words();
            match page.rng.below(20) {
                0 => page.html.push_str("<b>badly <i>nested</b> tags</i>"),
                1..6 => page.link(),
                6..10 => page.element("span", " class=note", Self::words),
                10..13 => page.element("em", "", Self::words),
                _ => page.words(),
            }
        });
    }

    fn link(&mut self) {
        let target = format!(" href=\"/wiki/{}\"", self.rng.below(100_000));
        self.element("a", &target, Self::words);
    }

    fn words(&mut self) {
        self.repeat(7, |page| page.html.push_str(page.rng.pick::<&str>(WORDS)));
    }
}

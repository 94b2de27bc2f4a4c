//! Every program, by name.

use crate::{Scale, on_gc, on_rc};
use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq)]
pub enum Pointer {
    Gc,
    Rc,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// It makes no cycle of strong handles.
    Acyclic,
    /// `Gc` leaves its cycles to the collector. `Rc` breaks them by hand, at the ideal moment.
    Cyclic,
}

macro_rules! programs {
    ($(#[doc = $summary:tt] $name:ident: $shape:ident, $module:ident::$function:ident;)*) => {
        #[derive(Clone, Copy, PartialEq, ValueEnum)]
        pub enum Program {
            $(#[doc = $summary] $name,)*
        }

        impl Program {
            pub fn shape(self) -> Shape {
                match self {
                    $(Self::$name => Shape::$shape,)*
                }
            }

            fn function(self, pointer: Pointer) -> fn(Scale) -> usize {
                match (self, pointer) {
                    $((Self::$name, Pointer::Gc) => on_gc::programs::$module::$function,)*
                    $((Self::$name, Pointer::Rc) => on_rc::programs::$module::$function,)*
                }
            }
        }
    };
}

impl Program {
    /// Returns a checksum. On `Gc`, some cycles may be left for the caller to collect.
    pub fn run(self, pointer: Pointer, scale: Scale) -> usize {
        self.function(pointer)(scale)
    }
}

programs! {
    /// Tasks pile up, and each points at one large table of numbers
    ContextNumbers: Acyclic, containers::context_numbers;
    /// The same, with a hash table of strings
    ContextStrings: Acyclic, containers::context_strings;
    /// One object holds every handle
    HugeVec: Acyclic, containers::huge_vec;
    /// A table of dynamic records is filled and scanned
    Records: Acyclic, containers::records;
    /// Strings are shared for a while
    SharedStrings: Acyclic, containers::shared_strings;
    /// Byte slices of 0.5 to 4 KiB replace each other
    Packets: Acyclic, containers::packets;
    /// Jobs wait in a long queue
    Fifo: Acyclic, queues::fifo;
    /// The same, with collection suspended
    Suspended: Acyclic, queues::suspended;
    /// Closures are made, called once and dropped
    ClosureMake: Acyclic, callbacks::make;
    /// A table of closures is called again and again
    ClosureCall: Acyclic, callbacks::call;
    /// Each object gets a Weak, and dies at once
    WeakChurn: Acyclic, weak::churn;
    /// Trees with Weak parents are built, read and dropped
    WeakParents: Acyclic, weak::parents;
    /// The heap fills and empties, and then other data needs the memory
    Phases: Acyclic, memory::phases;
    /// Many threads each hold 40 small objects
    IdleThreads: Acyclic, memory::idle_threads;
    /// Threads make 40 small objects, and end
    ShortThreads: Acyclic, memory::short_threads;
    /// A search tree is updated by path copying, and recent versions are kept
    PersistentMap: Acyclic, persistent::map;
    /// An editor copies text on write, and keeps snapshots for undo
    UndoHistory: Acyclic, persistent::undo_history;
    /// Files are turned into interned words, and unused words are purged
    Interner: Acyclic, tables::interner;
    /// Orders come and go in a large hash table of handles
    HandleMap: Acyclic, tables::handle_map;
    /// A WeakMap caches a layout for each of many short-lived paragraphs
    SideTable: Acyclic, tables::side_table;
    /// Columns of 8 to 64 KiB, of numbers or of handles, are rewritten
    LargeObjects: Acyclic, tables::large_objects;
    /// A scene graph with Weak parents is animated, and models come and go
    SceneGraph: Acyclic, worlds::scene_graph;
    /// Creatures move and breed on a grid of nested Vecs
    Grid: Acyclic, worlds::grid;
    /// A best-first search, in which each state points at the one before
    PuzzleSearch: Acyclic, graphs::puzzle_search;
    /// Types are inferred by unification, with union-find
    Inference: Acyclic, inference::infer;
    /// Formulas that share their parts are differentiated
    Algebra: Acyclic, algebra::derivatives;
    /// Batches of such formulas go through stages, each on a short thread
    Pipeline: Acyclic, algebra::pipeline;
    /// A long list is built at its tail, read and taken apart
    LinkedList: Acyclic, lists::linked;
    /// One object holds every record, in a BTreeMap
    OrderedIndex: Acyclic, lists::ordered_index;
    /// html5ever builds a DOM with Weak parents, which is queried, edited and dropped
    HtmlWeak: Acyclic, html::weak;

    /// Cycles grow old in a long queue
    FifoCycles: Cyclic, queues::fifo_cycles;
    /// Widgets are captured by their own listeners
    Widgets: Cyclic, callbacks::widgets;
    /// Each call makes a scope, which holds a function that holds the scope
    Scopes: Cyclic, callbacks::scopes;
    /// A subject notifies cyclic observers through Weaks
    Observers: Cyclic, weak::observers;
    /// Cyclic values are looked up through a table of Weaks
    WeakCache: Cyclic, weak::cache;
    /// The sections of a large, strongly linked document are rewritten
    DocumentEdit: Cyclic, documents::edit;
    /// Such a document is built, read and dropped
    DocumentReload: Cyclic, documents::reload;
    /// Small cycles are each given 8 MiB after they are made
    LateBuffers: Cyclic, memory::late_buffers;
    /// Small cycles each hold 1 MiB in an Rc
    SharedBuffers: Cyclic, memory::shared_buffers;
    /// Old cycles own buffers that grow a little at a time
    SlowBuffers: Cyclic, servers::slow_buffers;
    /// A cache keeps its entries in a doubly linked list
    LruCache: Cyclic, servers::lru_cache;
    /// An AST interpreter runs a script with closures and local recursive functions
    Interpreter: Cyclic, interpreter::run;
    /// Dijkstra's algorithm runs over a long-lived road map
    ShortestPaths: Cyclic, graphs::shortest_paths;
    /// Long doubly linked lists, whose nodes have destructors, are built and dropped
    Playlists: Cyclic, lists::playlists;
    /// Small cycles with destructors each own another object
    OwningCycles: Cyclic, lists::owning_cycles;
    /// As html-weak, with every link strong on Gc. Rc keeps its Weak links
    HtmlStrong: Cyclic, html::strong;
}

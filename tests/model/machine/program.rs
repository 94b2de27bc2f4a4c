//! Programs, and how any bytes decode to one.

use std::fmt;

/// Instructions have one size, so that deleting one does not change the meaning of the rest.
pub const INSTRUCTION_BYTES: usize = 16;
pub const SLOTS: usize = 6;

/// Picks a register, or one of the places for a `Weak` or a `Root`.
#[derive(Clone, Copy, Debug)]
pub struct Slot(pub usize);

/// Picks one of a node's links, modulo their number.
#[derive(Clone, Copy, Debug)]
pub struct Field(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Derived, with a `Drop`.
    Loud,
    /// Derived, with no `Drop` anywhere in it.
    Silent,
    /// With a hand-written `Trace`, which may panic.
    Manual,
    /// Plain data.
    Leaf,
    Slice,
    LoudObject,
    SilentObject,
}

/// Whether a handle stays where it was, too.
#[derive(Clone, Copy, Debug)]
pub enum Transfer {
    Clone,
    Move,
}

#[derive(Clone, Copy, Debug)]
pub enum Owner {
    /// A value outside the heap.
    Stack,
    Register(Slot),
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Chain,
    Ring,
    DoublyLinked,
}

#[derive(Clone, Copy, Debug)]
pub enum Setting {
    Automatic(bool),
    Stress(bool),
    PauseWork(usize),
    YoungBytes(usize),
    /// Sets `max_bytes` this far above what is in use.
    Room(Option<usize>),
    ExternalBytes(usize),
    Suspended(bool),
    /// Has `trace` panic after this many calls.
    TraceFuse(u8),
}

/// What a `Drop` or a finalizer does, after it has read all that it can reach.
#[derive(Clone, Debug)]
pub enum Action {
    Keep(Field, Transfer, Slot),
    Unlink(Field),
    Link(Slot, Transfer),
    /// A finalizer stores its own handle.
    Revive(Slot),
    /// A finalizer gives its own object another, which does the rest of the script.
    FinalizeAgain,
    Panic,
    Run(Op),
}

pub type Script = Vec<Action>;

#[derive(Clone, Debug)]
pub enum Op {
    New(Kind, Slot, Script),
    TryNew(Slot),
    /// Keeps the `Weak` in the same slot, and runs the operation while the node is unborn.
    NewCyclic(Slot, Box<Op>),
    Build(Shape, [Kind; 2], usize, Slot),
    Copy(Slot, Transfer, Slot),
    Drop(Slot),
    Link(Owner, Slot, Transfer),
    Load(Owner, Field, Transfer, Slot),
    Unlink(Owner, Field),
    /// Moves the second register's handle to the first one's skipped field.
    Hide(Slot, Slot),
    Root(Slot),
    Unroot(Slot),
    Downgrade(Slot, Slot),
    Upgrade(Slot, Slot),
    DropWeak(Slot),
    GetMut(Slot),
    MakeMut(Slot),
    /// Unwraps, and then drops the value or moves it to a new object.
    TryUnwrap(Slot, Option<Slot>),
    SetFinalizer {
        on: Slot,
        capture: Option<Slot>,
        script: Script,
    },
    Insert {
        map: Owner,
        key: Slot,
        value: Slot,
    },
    Lookup {
        map: Owner,
        key: Slot,
        transfer: Transfer,
        to: Slot,
    },
    DropStackValue,
    Set(Setting),
    Collect,
    CollectWith,
    CollectYoung,
    Step,
    Snapshot,
}

#[derive(Clone, Copy, Debug)]
pub enum Loan {
    Borrow,
    BorrowMut,
    GetMut,
}

/// What only the top level of a program does.
#[derive(Clone, Debug)]
pub enum Instruction {
    Run(Op),
    /// Holds a loan during this many of the instructions that follow.
    Hold(Loan, Slot, usize),
    /// Takes up to this many slices.
    Steps(usize),
    /// Collects until no sweep makes more garbage.
    Settle,
    WhyAlive(Slot),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Drops every handle and collects.
    Tidy,
    /// Leaves the handles in a thread-local that was made before the first `Gc`.
    EarlyLocal,
    /// Leaves them in one that was made after it.
    LateLocal,
}

pub struct Program {
    pub ending: Ending,
    pub instructions: Vec<Instruction>,
}

impl Program {
    pub fn decode(bytes: &[u8]) -> Program {
        let mut chunks = bytes.chunks(INSTRUCTION_BYTES);
        let mut header = Decoder {
            bytes: chunks.next().unwrap_or_default(),
            mix: Mix::EVERYTHING,
        };
        let ending = header.pick(&[Ending::Tidy, Ending::EarlyLocal, Ending::LateLocal]);
        let settings = [
            Setting::PauseWork(1 + header.below(64)),
            Setting::YoungBytes(header.pick(&[1 << 18, 1, 200, 1000])),
        ];
        let mix = Mix {
            kinds: header.pick(&[
                ALL_KINDS,
                ALL_KINDS,
                SILENT_KINDS,
                &[Kind::Loud, Kind::Manual],
            ]),
            longest_script: header.pick(&[0, 1, 3, 3]),
            full_collections: header.below(2) == 0,
        };
        let settings = settings.map(|setting| Instruction::Run(Op::Set(setting)));
        let body = chunks.map(|bytes| Decoder { bytes, mix }.instruction());
        Program {
            ending,
            instructions: settings.into_iter().chain(body).collect(),
        }
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, instruction) in self.instructions.iter().enumerate() {
            writeln!(f, "{index:4} {instruction:?}")?;
        }
        write!(f, "ending: {:?}", self.ending)
    }
}

const SILENT_KINDS: &[Kind] = &[Kind::Silent, Kind::Silent, Kind::Slice, Kind::SilentObject];
const ALL_KINDS: &[Kind] = &[
    Kind::Loud,
    Kind::Loud,
    Kind::Silent,
    Kind::Silent,
    Kind::Manual,
    Kind::Leaf,
    Kind::Slice,
    Kind::LoudObject,
    Kind::SilentObject,
];

/// Each program leaves some things out. With all of them in, no pass would run undisturbed.
#[derive(Clone, Copy)]
struct Mix {
    kinds: &'static [Kind],
    longest_script: usize,
    full_collections: bool,
}

impl Mix {
    const EVERYTHING: Mix = Mix {
        kinds: ALL_KINDS,
        longest_script: 3,
        full_collections: true,
    };
}

/// Past the end it reads zeros, which choose nothing that nests.
struct Decoder<'a> {
    bytes: &'a [u8],
    mix: Mix,
}

impl Decoder<'_> {
    fn below(&mut self, bound: usize) -> usize {
        let (&byte, rest) = self.bytes.split_first().unwrap_or((&0, &[]));
        self.bytes = rest;
        usize::from(byte) % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn slot(&mut self) -> Slot {
        Slot(self.below(SLOTS))
    }

    fn maybe_slot(&mut self, one_in: usize) -> Option<Slot> {
        Some(self.below(SLOTS * one_in))
            .filter(|&slot| slot < SLOTS)
            .map(Slot)
    }

    fn field(&mut self) -> Field {
        Field(self.below(4))
    }

    fn transfer(&mut self) -> Transfer {
        self.pick(&[Transfer::Clone, Transfer::Clone, Transfer::Move])
    }

    fn kind(&mut self) -> Kind {
        self.pick(self.mix.kinds)
    }

    fn owner(&mut self) -> Owner {
        match self.below(SLOTS + 1) {
            SLOTS => Owner::Stack,
            slot => Owner::Register(Slot(slot)),
        }
    }

    fn script(&mut self) -> Script {
        (0..self.below(self.mix.longest_script + 1))
            .map(|_| self.action())
            .collect()
    }

    fn action(&mut self) -> Action {
        match self.below(16) {
            0..=2 => Action::Keep(self.field(), self.transfer(), self.slot()),
            3 => Action::Unlink(self.field()),
            4 => Action::Link(self.slot(), self.transfer()),
            5..=6 => Action::Revive(self.slot()),
            7 => Action::FinalizeAgain,
            8..=9 => Action::Panic,
            10 => Action::Run(
                self.pick(&[&Op::Collect, &Op::CollectYoung, &Op::Step])
                    .clone(),
            ),
            _ => Action::Run(self.op()),
        }
    }

    fn setting(&mut self) -> Setting {
        match self.below(12) {
            0 => Setting::Automatic(self.below(3) > 0),
            1 => Setting::Stress(self.below(2) > 0),
            2 => Setting::PauseWork(1 + self.below(64)),
            3 => Setting::PauseWork(1 << self.below(16)),
            4 => Setting::YoungBytes(1 + 8 * self.below(256)),
            5 => Setting::Room(Some(8 * self.below(256))),
            6 => Setting::Room(None),
            7..=8 => Setting::ExternalBytes(self.below(16) << 18),
            9 => Setting::Suspended(self.below(2) > 0),
            _ => Setting::TraceFuse(self.pick(&[0, 1, 2, 3, 4, 6, 9, 14])),
        }
    }

    fn op(&mut self) -> Op {
        match self.below(85) {
            0..=6 => Op::Drop(self.slot()),
            7..=19 => Op::New(self.kind(), self.slot(), self.script()),
            20 => Op::TryNew(self.slot()),
            21 => Op::NewCyclic(self.slot(), Box::new(self.op())),
            22..=26 => {
                let shape =
                    self.pick(&[Shape::Chain, Shape::Ring, Shape::Ring, Shape::DoublyLinked]);
                // The longest is deeper than values drop inside one another.
                let length = match self.below(32) {
                    31 => 70,
                    short => 1 + short % 5,
                };
                Op::Build(shape, [self.kind(), self.kind()], length, self.slot())
            }
            27..=28 => Op::Copy(self.slot(), self.transfer(), self.slot()),
            29..=46 => Op::Link(self.owner(), self.slot(), self.transfer()),
            47..=50 => Op::Load(self.owner(), self.field(), self.transfer(), self.slot()),
            51..=52 => Op::Unlink(self.owner(), self.field()),
            53 => Op::Hide(self.slot(), self.slot()),
            54 => Op::Root(self.slot()),
            55 => Op::Unroot(self.slot()),
            56..=57 => Op::Downgrade(self.slot(), self.slot()),
            58..=60 => Op::Upgrade(self.slot(), self.slot()),
            61 => Op::DropWeak(self.slot()),
            62 => Op::GetMut(self.slot()),
            63 => Op::MakeMut(self.slot()),
            64 => Op::TryUnwrap(self.slot(), self.maybe_slot(2)),
            65..=68 => Op::SetFinalizer {
                on: self.slot(),
                capture: self.maybe_slot(8),
                script: self.script(),
            },
            69..=72 => Op::Insert {
                map: self.owner(),
                key: self.slot(),
                value: self.slot(),
            },
            73..=74 => Op::Lookup {
                map: self.owner(),
                key: self.slot(),
                transfer: self.transfer(),
                to: self.slot(),
            },
            75 => Op::DropStackValue,
            76..=78 => Op::Set(self.setting()),
            79 if self.mix.full_collections => Op::Collect,
            80 if self.mix.full_collections => Op::CollectWith,
            81..=82 => Op::CollectYoung,
            83 => Op::Snapshot,
            _ => Op::Step,
        }
    }

    fn instruction(&mut self) -> Instruction {
        match self.below(64) {
            0..=54 => Instruction::Run(self.op()),
            55..=56 => {
                let loan = self.pick(&[Loan::Borrow, Loan::BorrowMut, Loan::GetMut]);
                Instruction::Hold(loan, self.slot(), 1 + self.below(8))
            }
            57 => Instruction::WhyAlive(self.slot()),
            58 if self.mix.full_collections => Instruction::Settle,
            _ => Instruction::Steps(1 << self.below(7)),
        }
    }
}

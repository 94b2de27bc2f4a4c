//! How any bytes decode to a program.

use super::program::*;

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
                &[Kind::Leaf, Kind::Frozen, Kind::Frozen, Kind::Silent],
            ]),
            longest_script: header.pick(&[0, 1, 3, 3]),
            full_collections: header.below(2) == 0,
        };
        let settings = settings.map(|setting| Instruction::Run(Op::Set(setting)));
        let body = chunks.flat_map(|bytes| Decoder { bytes, mix }.instructions());
        Program {
            ending,
            instructions: settings.into_iter().chain(body).collect(),
        }
    }
}

const SILENT_KINDS: &[Kind] = &[
    Kind::Silent,
    Kind::Silent,
    Kind::Slice,
    Kind::SilentObject,
    Kind::Keyed,
];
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
    Kind::Keyed,
    Kind::Contained,
    Kind::Untraced,
    Kind::Frozen,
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
        match self.below(19) {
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
            11 => Action::Recycle(self.pick(&[1, 2, 4]), self.slot()),
            12 => Action::Churn(self.shape(), [self.kind(), self.kind()], self.length(4)),
            13 => Action::Run(self.build(4)),
            _ => Action::Run(self.op()),
        }
    }

    fn shape(&mut self) -> Shape {
        self.pick(&[Shape::Chain, Shape::Ring, Shape::Ring, Shape::DoublyLinked])
    }

    /// One in `rarity` is deeper than values drop inside one another.
    fn length(&mut self, rarity: usize) -> usize {
        match self.below(rarity) {
            long if long == rarity - 1 && !cfg!(miri) => 70,
            short => 1 + short % 5,
        }
    }

    fn build(&mut self, rarity: usize) -> Op {
        let (shape, length) = (self.shape(), self.length(rarity));
        Op::Build(shape, [self.kind(), self.kind()], length, self.slot())
    }

    fn wrap(&mut self) -> Op {
        let (listed, unlisted, to) = (self.slot(), self.maybe_slot(8), self.slot());
        let closes_cycle = self.below(2) == 0;
        let wrapper = match self.below(7) {
            0..=2 => Wrapper::Closure {
                keep: self.maybe_slot(3),
            },
            3 => Wrapper::Once,
            _ => Wrapper::Future {
                is_polled: self.below(4) > 0,
                script: self.script(),
            },
        };
        Op::Wrap {
            wrapper,
            listed,
            unlisted,
            closes_cycle,
            to,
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
            _ => Setting::TraceFuse(self.pick(&[0, 1, 2, 3, 4, 6, 9, 14]), self.maybe_slot(2)),
        }
    }

    fn op(&mut self) -> Op {
        match self.below(112) {
            0..=6 => Op::Drop(self.slot()),
            7..=19 => Op::New(self.kind(), self.slot(), self.script()),
            20 => Op::TryNew(self.slot()),
            21 => Op::NewCyclic(self.slot(), Box::new(self.op())),
            22..=26 => self.build(32),
            27..=28 => Op::Copy(self.slot(), self.transfer(), self.slot()),
            29..=46 => Op::Link(self.owner(), self.slot(), self.transfer()),
            47..=50 => Op::Load(self.owner(), self.field(), self.transfer(), self.slot()),
            51..=52 => Op::Unlink(self.owner(), self.field()),
            53 => Op::Hide(self.slot(), self.slot()),
            54 => Op::Root(self.slot()),
            55 => Op::Unroot(self.slot(), self.maybe_slot(2)),
            56..=57 => Op::Downgrade(self.slot(), self.slot()),
            58..=60 => Op::Upgrade(self.slot(), self.slot()),
            61 => Op::DropWeak(self.slot()),
            62 => Op::GetMut(self.slot()),
            63 => Op::MakeMut(self.slot()),
            64 => Op::TryUnwrap(self.slot(), self.maybe_slot(2)),
            65..=68 => Op::SetFinalizer {
                on: self.slot(),
                capture: self.maybe_slot(8),
                data: self.maybe_slot(2),
                script: self.script(),
            },
            69..=72 => {
                let (key, value) = (self.slot(), self.slot());
                self.entry(key, value)
            }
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
            84..=89 => self.wrap(),
            90 => Op::Share(self.slot(), self.slot()),
            91..=94 => {
                let (carrier, to) = (self.slot(), self.slot());
                Op::Call(carrier, Box::new(self.op()), to)
            }
            95..=97 => Op::NewCyclicStrong {
                to: self.slot(),
                panics: self.below(5) == 4,
                meanwhile: Box::new(self.op()),
            },
            98..=100 => {
                let given = self.pick(&[0, 1, 3, 80]);
                Op::WithSlice {
                    to: self.slot(),
                    claimed: self.pick(&[given, given, given, given + 1, given / 2]),
                    given,
                    meanwhile: Box::new(self.op()),
                }
            }
            101 => Op::Keys(self.owner(), self.field(), self.slot()),
            102..=106 => Op::Freeze([self.maybe_slot(1), self.maybe_slot(2)], self.slot()),
            107..=109 => Op::Thaw(self.slot(), self.slot()),
            110 => Op::Poll(self.slot()),
            _ => Op::Step,
        }
    }

    /// One instruction, or a few that chance would seldom put in a row.
    fn instructions(&mut self) -> Vec<Instruction> {
        let ops = match self.below(256) {
            0..=239 => return vec![self.instruction()],
            240..=243 => self.old_garbage(),
            244..=249 => self.cycle_through_the_frozen(),
            250..=254 => self.move_with_attachments(),
            _ => {
                let slot = self.slot();
                let ring = Op::Build(Shape::Ring, [self.kind(); 2], 2, slot);
                // Only an automatic young collection leaves the sweep unfinished.
                let ops = [
                    Op::Set(Setting::Suspended(true)),
                    ring.clone(),
                    Op::Drop(slot),
                    Op::Set(Setting::Suspended(false)),
                    Op::Set(Setting::YoungBytes(1)),
                    ring,
                ]
                .map(Instruction::Run);
                return [Instruction::BeginSweep].into_iter().chain(ops).collect();
            }
        };
        ops.into_iter().map(Instruction::Run).collect()
    }

    fn two_slots(&mut self) -> (Slot, Slot) {
        let first = self.slot();
        (first, Slot((first.0 + 1) % SLOTS))
    }

    /// A ring grows old and dies. Then the program allocates, and polls a `Weak` to it.
    fn old_garbage(&mut self) -> Vec<Op> {
        let (ring, spare) = self.two_slots();
        let age = [
            Op::Copy(ring, Transfer::Clone, spare),
            Op::Drop(spare),
            Op::CollectYoung,
        ];
        let birth = [
            Op::Build(Shape::Ring, [self.kind(); 2], 2, ring),
            Op::Downgrade(ring, ring),
        ];
        let death = [
            Op::Drop(ring),
            Op::New(self.kind(), spare, Script::new()),
            Op::Poll(ring),
        ];
        [&birth[..], &age, &age, &death].concat()
    }

    /// An immutable node is built over another, and then the two may be closed into a cycle.
    fn cycle_through_the_frozen(&mut self) -> Vec<Op> {
        let (inner, outer) = self.two_slots();
        let kind = self.pick(&[Kind::Leaf, Kind::Frozen]);
        let mut ops = vec![
            Op::New(kind, inner, Script::new()),
            Op::Freeze([Some(inner), None], outer),
        ];
        ops.extend(match self.below(4) {
            0 => vec![
                Op::NewCyclicStrong {
                    to: inner,
                    panics: false,
                    meanwhile: Box::new(ops[1].clone()),
                },
                Op::Link(Owner::Register(inner), outer, Transfer::Clone),
            ],
            1 => vec![self.finalizer_with(inner, outer)],
            2 => vec![self.entry(inner, outer)],
            _ => vec![
                Op::New(Kind::Silent, inner, Script::new()),
                self.pick(&[&Op::MakeMut(outer), &Op::GetMut(outer)])
                    .clone(),
                Op::Thaw(outer, inner),
                Op::Link(Owner::Register(inner), outer, Transfer::Clone),
            ],
        });
        ops.extend([Op::Drop(inner), Op::CollectYoung, Op::Drop(outer)]);
        ops
    }

    /// A node gets a finalizer or an entry, perhaps before it is born, and then `make_mut` may move it.
    fn move_with_attachments(&mut self) -> Vec<Op> {
        let (node, other) = self.two_slots();
        let (kind, is_unborn) = (
            self.pick(&[Kind::Loud, Kind::Leaf, Kind::Frozen]),
            self.below(2) == 0,
        );
        let attach = match self.below(2) {
            0 => self.finalizer_with(node, other),
            _ => self.entry(node, other),
        };
        if is_unborn {
            let (panics, meanwhile) = (kind == Kind::Frozen, Box::new(attach));
            return vec![Op::NewCyclicStrong {
                to: node,
                panics,
                meanwhile,
            }];
        }
        vec![
            Op::New(kind, node, Script::new()),
            attach,
            Op::Downgrade(node, node),
            Op::MakeMut(node),
            Op::Link(Owner::Register(other), node, Transfer::Move),
        ]
    }

    fn finalizer_with(&mut self, on: Slot, data: Slot) -> Op {
        Op::SetFinalizer {
            on,
            capture: None,
            data: Some(data),
            script: self.script(),
        }
    }

    fn entry(&mut self, key: Slot, value: Slot) -> Op {
        let by = self.pick(&[Insertion::Insert, Insertion::TryInsert, Insertion::Replace]);
        Op::Insert {
            map: self.owner(),
            key,
            value,
            by,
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

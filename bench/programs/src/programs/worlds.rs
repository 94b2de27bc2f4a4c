//! Games, which update a world once a frame.

use super::*;

type Vector = [f32; 3];

fn add(a: Vector, b: Vector) -> Vector {
    std::array::from_fn(|axis| a[axis] + b[axis])
}

#[derive(Trace)]
struct Part {
    offset: Vector,
    position: Vector,
    mesh: Ptr<Vec<Vector>>,
    parent: Weak<RefCell<Part>>,
    children: Vec<Ptr<RefCell<Part>>>,
}

fn attach(parent: &Ptr<RefCell<Part>>, child: Ptr<RefCell<Part>>) {
    child.borrow_mut().parent = Ptr::downgrade(parent);
    parent.borrow_mut().children.push(child);
}

fn model(depth: usize, meshes: &[Ptr<Vec<Vector>>], rng: &mut Rng) -> Ptr<RefCell<Part>> {
    let part = Ptr::new(RefCell::new(Part {
        offset: [rng.below(9) as f32, 1.0, 0.0],
        position: [0.0; 3],
        mesh: rng.pick(meshes).clone(),
        parent: Weak::new(),
        children: Vec::new(),
    }));
    for _ in 0..depth {
        attach(&part, model(depth - 1, meshes, rng));
    }
    part
}

/// Works out where each part is, and lists the parts to draw.
fn place(handle: &Ptr<RefCell<Part>>, visible: &mut Vec<Ptr<RefCell<Part>>>) {
    let origin = handle
        .borrow()
        .parent
        .upgrade()
        .map(|parent| parent.borrow().position);
    let position = add(origin.unwrap_or_default(), handle.borrow().offset);
    handle.borrow_mut().position = position;
    if position[0] < 16.0 {
        visible.push(handle.clone());
    }
    handle
        .borrow()
        .children
        .iter()
        .for_each(|child| place(child, visible));
}

pub fn scene_graph(scale: Scale) -> usize {
    let meshes: Vec<_> = (1..50)
        .map(|size| Ptr::new(vec![[1.0; 3]; 10 * size]))
        .collect();
    let mut rng = Rng::new();
    let scene = model(0, &meshes, &mut rng);
    let models = 1_000 * scale;
    (0..models).for_each(|_| attach(&scene, model(3, &meshes, &mut rng)));
    let mut total = 0;
    for _frame in 0..60 {
        for _ in 0..models.div_ceil(25) {
            scene.borrow_mut().children.swap_remove(rng.below(models));
            attach(&scene, model(3, &meshes, &mut rng));
        }
        let mut visible = Vec::new();
        place(&scene, &mut visible);
        total += visible
            .iter()
            .map(|part| part.borrow().mesh.len())
            .sum::<usize>();
    }
    total
}

#[derive(Trace)]
struct Creature {
    energy: Cell<usize>,
    genome: Ptr<[u8; 16]>,
}

#[derive(Trace, Default)]
struct Tile {
    grass: usize,
    occupant: Option<Ptr<Creature>>,
}

type Grid = Vec<Vec<Ptr<RefCell<Tile>>>>;

const WIDTH: usize = 200;

fn tile(grid: &Grid, row: usize, column: usize) -> Ptr<RefCell<Tile>> {
    grid[row % grid.len()][column % WIDTH].clone()
}

/// A creature eats, and then starves, or moves on and perhaps leaves a child.
fn live(creature: Ptr<Creature>, here: &mut Tile, next: &mut Tile) {
    let Some(energy) = (creature.energy.get() + std::mem::take(&mut here.grass)).checked_sub(4)
    else {
        here.occupant = None;
        return;
    };
    creature.energy.set(energy);
    if next.occupant.is_none() {
        here.occupant = (energy > 8).then(|| {
            creature.energy.set(energy / 2);
            Ptr::new(Creature {
                energy: creature.energy.clone(),
                genome: creature.genome.clone(),
            })
        });
        next.occupant = Some(creature);
    }
}

pub fn grid(scale: Scale) -> usize {
    let mut rng = Rng::new();
    let mut new_tile = |column| {
        let settler = || Creature {
            energy: Cell::new(10),
            genome: Ptr::new([column as u8; 16]),
        };
        Ptr::new(RefCell::new(Tile {
            grass: 5,
            occupant: rng.one_in(10).then(settler).map(Ptr::new),
        }))
    };
    let rows = (0..200 * scale).map(|_| (0..WIDTH).map(&mut new_tile).collect());
    let world: Ptr<Grid> = Ptr::new(rows.collect());
    let mut total = 0;
    for _frame in 0..30 {
        let grid = black_box(world.clone());
        for row in (0..grid.len()).rev() {
            for column in (0..WIDTH).rev() {
                let here = tile(&grid, row, column);
                let mut here = here.borrow_mut();
                here.grass += 1;
                if let Some(creature) = here.occupant.clone() {
                    total += usize::from(creature.genome[0]);
                    let next = tile(&grid, row + rng.below(2), column + 1);
                    live(creature, &mut here, &mut next.borrow_mut());
                }
            }
        }
    }
    total
}

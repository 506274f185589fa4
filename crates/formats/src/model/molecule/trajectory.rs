//! From a file of atoms, and perhaps another with their motion, to a model of any of its frames.

use std::sync::Arc;

use tsuya_figure::Drawn;
use tsuya_figure::draw::{Held, Plan, Request};
use tsuya_figure::molecule::{Molecule, Periodicity};
use tsuya_scene::check::MAX_MAGNITUDE;

use super::super::{Model, Options, Reading, Rig, Text, cloud};
use super::frames::{Frame, Frames, Positions, Store};
use crate::format::Format;
use crate::input::Input;
use crate::{Error, Reason, anchor};

/// Some of a file's frames, from 1. Without a last, they go on to its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub first: u32,
    pub last: Option<u32>,
    pub step: u32,
}

#[derive(Clone)]
pub struct Trajectory {
    frames: Arc<Frames>,
    /// If the frames are another file's, its atoms and its name.
    topology: Option<Arc<(Molecule, String)>>,
    options: Options,
    held: Held,
}

fn request(options: &Options) -> Request<'_> {
    Request { figure: &options.figure, style: options.style, water: options.water }
}

fn unusable(reading: &Reading, problem: String) -> Error {
    reading.error(problem).because(Reason::Invalid)
}

fn held(molecule: &Molecule) -> Held {
    Held::new(molecule, anchor::of(molecule.atoms.len(), &|index| molecule.atoms[index].position))
}

/// For a molecule that has no other frames.
pub fn draw_alone(reading: &Reading, molecule: Molecule) -> Result<Drawn, Error> {
    let mut held = held(&molecule);
    let plan = Plan::new(molecule, request(reading.options), &mut held);
    plan.and_then(|plan| held.include(&plan, false).and_then(|()| plan.draw(&held)))
        .map_err(|problem| unusable(reading, problem))
}

impl Trajectory {
    /// Of the frame with this number, or else of the one that a file shows by default. With it comes how many there are.
    fn molecule(&self, outer: &Reading, frame: Option<u32>) -> Result<(Molecule, usize), Error> {
        let options = Options { frame, ..self.options.clone() };
        let reading = Reading::new(&self.frames.path, &options, outer.size());
        let (frame, count) = self.frames.read(&reading)?;
        let Some((topology, name)) = self.topology.as_deref() else {
            let Frame::Atoms(molecule) = frame else { return Err(no_atoms(&reading)) };
            return outer.absorb(reading).map(|()| (*molecule, count));
        };
        let mut molecule = topology.clone();
        let Positions { points, cell } = match frame {
            Frame::Positions(positions) => {
                molecule.periodicity =
                    if molecule.periodicity == Periodicity::None { Periodicity::Wrapped } else { molecule.periodicity };
                positions
            }
            Frame::Atoms(own) => {
                molecule.columns.update(own.columns);
                Positions { points: own.atoms.iter().map(|atom| atom.position).collect(), cell: own.cell }
            }
        };
        if points.len() != molecule.atoms.len() {
            let problem = format!(
                "its frames have {} atoms, but {name} has {}: give the topology that it was written from",
                points.len(),
                molecule.atoms.len()
            );
            return Err(unusable(&reading, problem));
        }
        let usable = |point: glam::DVec3| {
            if point.abs().cmple(glam::DVec3::splat(MAX_MAGNITUDE.into())).all() { point } else { glam::DVec3::NAN }
        };
        molecule.atoms.iter_mut().zip(points).for_each(|(atom, point)| atom.position = usable(point));
        if let lost @ 1.. = molecule.atoms.iter().filter(|atom| atom.position.is_nan()).count() {
            reading.warn(format!("atoms left out for coordinates that are no numbers: {lost}"));
        }
        // A crystal's cell is not a simulation's box.
        molecule.cell = cell.or(molecule.cell.filter(|_| molecule.periodicity != Periodicity::Wrapped));
        outer.absorb(reading).map(|()| (molecule, count))
    }

    fn plan<'a>(&mut self, reading: &Reading<'a>, molecule: Molecule) -> Result<Plan<'a>, Error> {
        Plan::new(molecule, request(reading.options), &mut self.held).map_err(|problem| unusable(reading, problem))
    }

    /// Colours keep the range that they had.
    pub fn pose(&mut self, frame: u32) -> Result<Model, Error> {
        let (options, path) = (self.options.clone(), self.frames.path.clone());
        let reading = Reading::new(&path, &options, 0);
        let plan = self.molecule(&reading, Some(frame)).and_then(|(molecule, _)| self.plan(&reading, molecule))?;
        let model = model(&reading, plan, &self.held)?;
        Ok(Model { warnings: reading.finish()?.0, ..model })
    }
}

fn model(reading: &Reading, plan: Plan, held: &Held) -> Result<Model, Error> {
    Ok(Model::drawn(reading, plan.draw(held).map_err(|problem| unusable(reading, problem))?))
}

fn no_atoms(reading: &Reading) -> Error {
    let name = reading.path.file_name().unwrap_or_default().to_string_lossy();
    unusable(
        reading,
        format!(
            "it has only positions: give a file that says what the atoms are, as in `start.gro --trajectory {name}`"
        ),
    )
}

fn open(reading: &Reading, Input { format, bytes, size, file, is_on_disk, .. }: Input) -> Result<Frames, Error> {
    Frames::open(reading, format, file.filter(|_| is_on_disk).map_or(Store::Memory(bytes), Store::Disk), size)
}

pub fn read(reading: &Reading, input: Input) -> Result<Model, Error> {
    let options = reading.options;
    if input.format == Format::Xyz && !input.is_on_disk {
        // Clouds of points share the extension.
        let all = encoding_rs::UTF_8.decode(&input.bytes).0;
        if cloud::is_one(Text::new(reading.path, &all)) {
            return cloud::read(reading, Text::new(reading.path, &all));
        }
    }
    let mut own = Trajectory {
        frames: Arc::new(open(reading, input)?),
        topology: None,
        options: options.clone(),
        held: Held::default(),
    };
    if let Some(path) = &options.trajectory {
        let name = reading.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        own.topology = Some(Arc::new((own.molecule(reading, Some(1))?.0, name)));
        let input = Input::open(path, &options.limits)?;
        let other = Reading::new(path, options, input.size).at_home(super::super::Home::Nowhere, Some(path.clone()));
        if !input.format.is_molecule() {
            return Err(unusable(
                &other,
                "it is no trajectory: give XTC, DCD, or frames of XYZ, PDB, GRO or a LAMMPS dump".to_owned(),
            ));
        }
        own.frames = Arc::new(open(&other, input)?);
        reading.absorb(other)?;
    }
    let (first, mut frames) = (options.frames.map(|span| span.first).or(options.frame), Vec::new());
    let (molecule, count) = own.molecule(reading, first)?;
    own.held = held(&molecule);
    if options.figure.aligns() && first > Some(1) {
        let reference = own.molecule(reading, Some(1))?.0;
        own.plan(reading, reference)?;
    }
    let plan = own.plan(reading, molecule)?;
    if let Some(Span { first, last, step }) = options.frames {
        if last.is_some_and(|last| last as usize > count) {
            reading.warn(format!("it has only {count} frames, so they end there"));
        }
        frames.extend((first..=last.unwrap_or(u32::MAX).min(count as u32)).step_by(step as usize));
    }
    let include = |held: &mut Held, plan: &Plan| {
        held.include(plan, frames.len() > 1).map_err(|problem| unusable(reading, problem))
    };
    include(&mut own.held, &plan)?;
    for &frame in frames.iter().skip(1) {
        let plan = own.molecule(reading, Some(frame)).and_then(|(molecule, _)| own.plan(reading, molecule))?;
        include(&mut own.held, &plan)?;
    }
    // Where it has no more to give, its file can go before the shapes are made.
    let (held, rig) = (own.held.clone(), (options.keeps_animation && count > 1).then_some(own));
    let model = model(reading, plan, &held)?;
    Ok(Model { rig: rig.map(|own| Rig::of_frames(own, &model.scene)), frames, ..model })
}

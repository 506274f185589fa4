//! A scene's files: its text with all that it includes, and the meshes and images that it names.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use tsuya_scene::{Image, Mesh};
use typed_arena::Arena;

use super::parameters::Parameter;
use super::statement::{Statement, split};
use crate::message::{Source, quoted};
use crate::model::{Reading, Text, unpacked};
use crate::{Error, parallel, picture, ply};

const MAX_NESTING: usize = 64;
pub const PATH_MEND: &str = "a path starts from the folder of the main file";

pub type Texts = Arena<(PathBuf, String)>;

pub fn read(reading: &Reading, name: &str) -> Result<(PathBuf, Vec<u8>), String> {
    let (path, bytes) = reading.read(reading.folder(), name)?;
    let bytes = unpacked(bytes, &reading.options.limits)
        .map_err(|clause| format!("{} can't be used: {}", quoted(name), reading.fail(clause)))?;
    Ok((path, bytes))
}

struct Includer<'a> {
    reading: &'a Reading<'a>,
    texts: &'a Texts,
    known: HashMap<String, (PathBuf, Rc<[Statement<'a>]>)>,
    open: Vec<PathBuf>,
    all: Vec<Statement<'a>>,
}

/// With each included file in its place. An imported one stands between `Import` and `ImportEnd`.
pub fn statements<'a>(reading: &'a Reading, texts: &'a Texts, bytes: Vec<u8>) -> Result<Vec<Statement<'a>>, Error> {
    let open = vec![reading.path.canonicalize().unwrap_or_default()];
    let mut includer = Includer { reading, texts, known: HashMap::new(), open, all: Vec::new() };
    includer.add(&includer.parse(reading.path.to_owned(), bytes)?)?;
    Ok(includer.all)
}

/// No file can hold this keyword.
pub const IMPORT_END: &str = "Import End";

impl<'a> Includer<'a> {
    fn parse(&self, path: PathBuf, bytes: Vec<u8>) -> Result<Rc<[Statement<'a>]>, Error> {
        let (path, all) = self.texts.alloc((path, crate::legacy::decode(&bytes).into_owned()));
        split(Text::new(path, all)).map(Rc::from)
    }

    fn add(&mut self, statements: &[Statement<'a>]) -> Result<(), Error> {
        for &statement in statements {
            let cost = self.reading.expand(size_of::<Statement>() + statement.rest.len());
            cost.map_err(|problem| self.reading.error(problem))?;
            let mark = |keyword| Statement { keyword, rest: "", ..statement };
            match statement.keyword {
                "Include" => self.include(statement)?,
                "Import" => {
                    self.all.push(mark(statement.keyword));
                    self.include(statement)?;
                    self.all.push(mark(IMPORT_END));
                }
                _ => self.all.push(statement),
            }
        }
        Ok(())
    }

    fn include(&mut self, mut statement: Statement<'a>) -> Result<(), Error> {
        let ((name, token), text) = (statement.string()?, statement.text);
        statement.end()?;
        if !self.known.contains_key(&name) {
            let (real, bytes) = read(self.reading, &name).map_err(|problem| text.error(token, problem, PATH_MEND))?;
            let statements = self.parse(self.reading.path.with_file_name(&name), bytes)?;
            self.known.insert(name.clone(), (real, statements));
        }
        let (real, statements) = self.known[&name].clone();
        if self.open.contains(&real) {
            return Err(text.error(token, format!("{} includes itself", quoted(&name)), "break the cycle here"));
        } else if self.open.len() > MAX_NESTING {
            return Err(text.error(token, "includes are nested too deeply", format!("nest at most {MAX_NESTING}")));
        }
        self.open.push(real);
        self.add(&statements)?;
        self.open.pop();
        Ok(())
    }
}

/// Read side by side before the statements are carried out. A fault keeps until its file is asked for.
#[derive(Default)]
pub struct Assets {
    meshes: HashMap<String, Result<Mesh, Error>>,
    images: HashMap<String, Option<Arc<Image>>>,
    /// Those of lights, without which there is no picture.
    needed: HashMap<PathBuf, Arc<Image>>,
    /// By the addresses of `images`.
    cutouts: HashMap<usize, bool>,
}

/// `None` if the file is not to be had.
fn mesh(reading: &Reading, name: &str) -> Result<Result<Mesh, Error>, String> {
    let (_, bytes) = read(reading, name)?;
    let file = ply::read(Source { path: &reading.path.with_file_name(name), bytes: &bytes });
    file.iter().flat_map(|file| &file.flawed).for_each(|remark| reading.warn(format!("in `{name}`, {remark}")));
    // To pbrt, a file's colours mean nothing.
    Ok(file.map(|file| Mesh { colors: Vec::new(), face_colors: Vec::new(), ..file.mesh.unwrap_or_default() }))
}

impl Assets {
    pub fn preload(reading: &Reading, statements: &[Statement]) -> Self {
        let names = |keyword: &str, skipped: usize, kind: &str| -> BTreeSet<String> {
            let name = |mut statement: Statement| {
                let token = std::iter::from_fn(|| statement.token()).nth(skipped).filter(|&token| token == kind)?;
                statement.parameters(token).ok()?.string("filename").ok()?
            };
            statements.iter().copied().filter(|statement| statement.keyword == keyword).filter_map(name).collect()
        };
        let (meshes, images) = (names("Shape", 0, "\"plymesh\""), names("Texture", 2, "\"imagemap\""));
        let (meshes, decoded) = parallel::join(
            || parallel::map(meshes, |name| Some((name.clone(), mesh(reading, &name).ok()?))),
            || reading.images(images.iter().map(|name| reading.encoded(reading.folder(), name)).collect()),
        );
        Self {
            meshes: meshes.into_iter().flatten().collect(),
            images: images.into_iter().zip(decoded).collect(),
            ..Self::default()
        }
    }

    pub fn mesh(&mut self, reading: &Reading, filename: &Parameter) -> Result<Mesh, Error> {
        let name = filename.string()?;
        let unreadable = |problem| Err(filename.error(&format!("can't be read: {problem}"), PATH_MEND));
        self.meshes.remove(&name).unwrap_or_else(|| mesh(reading, &name).unwrap_or_else(unreadable))
    }

    pub fn needed_image(&mut self, reading: &Reading, filename: &Parameter) -> Result<Arc<Image>, Error> {
        let unreadable = |problem| filename.error(&format!("can't be read: {problem}"), PATH_MEND);
        let (path, bytes) = read(reading, &filename.string()?).map_err(unreadable)?;
        if !self.needed.contains_key(&path) {
            self.needed.insert(path.clone(), Arc::new(picture::decode(&path, &bytes, false)?.image));
        }
        Ok(self.needed[&path].clone())
    }

    /// Whether any texel is less than opaque.
    pub fn has_cutouts(&mut self, image: &Arc<Image>) -> bool {
        let search = || (0..image.width * image.height).any(|texel| image.blend([(texel, 1.0)], false).w < 1.0);
        *self.cutouts.entry(Arc::as_ptr(image).addr()).or_insert_with(search)
    }

    /// `None`, with a warning, if it can't be read.
    pub fn image(&mut self, reading: &Reading, name: String) -> Option<Arc<Image>> {
        self.images.entry(name).or_insert_with_key(|name| reading.image_file(reading.folder(), name)).clone()
    }
}

//! What a checkpoint is a picture of, in terms that outlive a change of the tables' layout or of the default look.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A file that the scene was read from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    /// Without its folder, so that a project may be moved.
    pub name: String,
    pub digest: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Subject {
    /// The digest of the scene's description. It survives edits to comments.
    pub scene: Option<String>,
    /// What format 1 had in its place: a digest of the compiled tables, which can only be compared with another such.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tables: Option<String>,
    /// With `look`, these survive a change in how files are read, or in the default look.
    pub files: Vec<Source>,
    /// If the scene has the default look: the options that the user set, by name.
    pub look: Option<BTreeMap<String, String>>,
    /// The settings, and `camera`, that the user took out of the look's hands.
    pub overrides: Vec<String>,
    /// The edition of the studio's light, if that lights the scene.
    pub studio: Option<u32>,
}

/// How two subjects compare.
#[derive(Debug, PartialEq)]
pub enum Likeness {
    Same,
    /// The user gave the same files and options, but tsuya makes something else of them now.
    Restaged,
    /// Only one is of format 1, and their files don't settle it.
    Unknown,
    /// With a clause that says how.
    Different(String),
}

impl Subject {
    /// Whether it has a digest, without which its film must not be saved.
    pub fn is_known(&self) -> bool {
        self.scene.is_some() || self.tables.is_some()
    }

    pub fn likeness(&self, other: &Self) -> Likeness {
        let equal = |own: &Option<String>, other: &Option<String>| Some(own.as_ref()? == other.as_ref()?);
        let same_digest = equal(&self.scene, &other.scene).or(equal(&self.tables, &other.tables));
        let same_studio = self.studio.zip(other.studio).is_none_or(|(own, other)| own == other);
        if same_digest == Some(true) || self.has_same_inputs(other) {
            return if same_digest != Some(false) && same_studio { Likeness::Same } else { Likeness::Restaged };
        }
        let other_look = self.look.is_some() && other.look.is_some() && self.look != other.look;
        match self.changed_file(other) {
            _ if same_digest.is_none() && !other_look => Likeness::Unknown,
            None if other_look => Likeness::Different("it shows the model in another look".to_owned()),
            _ => Likeness::Different(self.refusal(other)),
        }
    }

    /// The clause for subjects that have proved to be different.
    pub fn refusal(&self, other: &Self) -> String {
        let cause = self.changed_file(other).map(|file| format!(", or {} has changed", file.name));
        format!("it is of another scene{}", cause.unwrap_or_default())
    }

    /// Whether the default look chose this setting for both, so that a difference is not the user's doing.
    pub fn both_leave_to_look(&self, other: &Self, name: &str) -> bool {
        self.has_same_inputs(other) && self.neither_overrides(other, name)
    }

    /// Whether both have the default look, and it chose this setting, perhaps from other options.
    pub fn neither_overrides(&self, other: &Self, name: &str) -> bool {
        self.look.is_some()
            && other.look.is_some()
            && !self.overrides.iter().chain(&other.overrides).any(|own| own == name)
    }

    /// Takes the kind of digest that it lacks from a shard that is joined to it, so that later shards are held to both.
    pub fn join(&mut self, other: &Self) {
        self.scene = self.scene.take().or_else(|| other.scene.clone());
        self.tables = self.tables.take().or_else(|| other.tables.clone());
    }

    fn has_same_inputs(&self, other: &Self) -> bool {
        !self.files.is_empty() && self.changed_file(other).is_none() && self.look == other.look
    }

    /// A file may have been renamed, but one of its name must not have become another.
    fn changed_file<'a>(&'a self, other: &'a Self) -> Option<&'a Source> {
        let lacks = |subject: &Self, file: &Source| {
            let is_named = subject.files.iter().any(|other| other.name == file.name);
            !subject.files.iter().any(|other| other.digest == file.digest && (other.name == file.name || !is_named))
        };
        self.files.iter().find(|file| lacks(other, file)).or(other.files.iter().find(|file| lacks(self, file)))
    }
}

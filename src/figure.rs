//! Scientific figures: what is asked of one, and the text over its picture.

use glam::Vec3;
use tsuya_compile::View;
use tsuya_film::Overlay;
use tsuya_scene::Annotations;

use crate::{Error, ErrorKind, printable};

/// What to draw of a molecule, a crystal or a field, and what to write over the picture. Give it to
/// [`Look::with_figure`](crate::Look::with_figure).
///
/// Its keys are those of a model in a scene file, and their values are written as for the command's flags: `draw`, `paint`,
/// `label`, `focus`, `color_by`, `colormap`, `range`, `legend`, `scale_bar`, `axes`, `assembly`, `supercell`, `cell`,
/// `polyhedra`, `along`, `align`, `iso` and `volume`. A switch takes `true` or `false`.
///
/// ```
/// use tsuya::{Figure, Look, Scene};
///
/// let figure = Figure::default().with("draw", "sticks:all")?.with("draw", "surface,alpha=0.4:elem O")?;
/// let water = "3\n\nO 0 0 0\nH 0.96 0 0\nH -0.24 0.93 0\n";
/// let scene = Scene::load_bytes("water.xyz", water, &Look::default().with_figure(figure.with("legend", "true")?))?;
/// assert!(scene.warnings().is_empty());
/// # Ok::<(), tsuya::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Figure(pub(crate) tsuya_figure::Figure);

impl Figure {
    /// Sets a key. `draw`, `paint` and `label` add to their earlier values. The error for a selection points at its mistake.
    pub fn with(mut self, key: &str, value: &str) -> Result<Self, Error> {
        let shown = |mistake: String| Vec::from_iter(mistake.splitn(3, "\n  ").map(printable)).join("\n  ");
        self.0.set(key, value).map(|()| self).map_err(|mistake| Error::new(ErrorKind::Invalid, shown(mistake)))
    }
}

/// `None` if there is nothing to draw. A scale bar holds at the `distance` of what the camera looks at.
pub(crate) fn overlay(
    Annotations { legend, scale_bar, axes, labels, .. }: &Annotations,
    view: &View,
    distance: f32,
) -> Option<Box<Overlay>> {
    let pixel = view.pixel_size.x * if view.orthographic { 1.0 } else { distance };
    let seen = |way: Vec3| [view.right, view.down, view.forward].map(|axis| axis.dot(way));
    let overlay = Overlay {
        legend: legend.clone(),
        scale_bar: scale_bar.clone().map(|(unit, length)| (unit, length / pixel)).filter(|own| own.1.is_normal()),
        axes: axes.iter().map(|(name, way)| (name.clone(), seen(*way))).collect(),
        labels: labels
            .iter()
            .filter_map(|(text, point)| {
                Some((text.clone(), view.pixel_of(*point).filter(|own| own.is_finite())?.into()))
            })
            .collect(),
    };
    (overlay != Overlay::default()).then(|| overlay.into())
}

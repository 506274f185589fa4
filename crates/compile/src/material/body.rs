//! From what lies behind a material's surface to its entry among the bodies.

use glam::Vec3;
use tsuya_scene::closure::Closure;
use tsuya_scene::{Body, Bsdf, Material};

use super::lower::Lowering;
use super::{Detail, Handle, Slot};
use crate::body::{BodyRow, Role, entry};

/// Whether it refracts by its own index alone. Models have panes of solid glass that are single sheets, and those must
/// neither hide other glass nor dim what is behind them.
fn is_loose(material: &Material, role: Role) -> bool {
    role.closure == Closure::Open && matches!(material.bsdf, Bsdf::Principled(_))
}

impl<'a> Lowering<'a> {
    /// The material and the body that seem to hold one with this `role`, and their own role.
    fn host(&self, role: Option<Role>) -> Option<(&'a Material, &'a Body, Role)> {
        let index = role?.host? as usize;
        let material = &*self.survey.objects[index].material;
        Some((material, material.body().filter(|body| !body.is_relative)?, self.survey.role(index)?))
    }

    fn index_around(&mut self, role: Option<Role>) -> f32 {
        let host = self.host(role).filter(|(material, ..)| !matches!(material.bsdf, Bsdf::Boundary(_)));
        host.map_or(1.0, |(_, body, _)| self.mean(&body.ior))
    }

    /// What multiplies its index. One below 1 is a ratio, as the bubble's is in *Ray Tracing in One Weekend*.
    fn index_factor(&mut self, body: &Body, role: Option<Role>) -> f32 {
        if self.mean(&body.ior) < 1.0 && !body.is_relative { self.index_around(role) } else { 1.0 }
    }

    /// The ratio of the indices at most of its surface.
    pub(super) fn usual_ratio(&mut self, body: &Body) -> f32 {
        let is_ratio =
            body.is_relative || self.role.is_none_or(|role| role.is_inward_sphere || is_loose(self.material, role));
        let own = self.mean(&body.ior);
        if is_ratio || own < 1.0 { own } else { own / self.index_around(self.role) }
    }

    /// A body that does nothing to light is as good as thin, and shadow rays can then go through it.
    pub(super) fn is_like_air(&self, body: &Body) -> bool {
        let is_empty = body.absorption() == Vec3::ZERO && body.medium.is_none() && self.material.sides.is_none();
        is_empty
            && body.ior.constant() == Some(Vec3::ONE)
            && self.role.is_none_or(|role| body.is_relative || !role.is_nested)
    }

    pub(super) fn body(&mut self, body: &Body, thin: bool) {
        let factor = if thin { 1.0 } else { self.index_factor(body, self.role) };
        self.set(Slot::Ior, &body.ior.scaled(Vec3::splat(factor)));
        self.switch(Detail::THIN, thin);
        let (material, Some(role)) = (self.material, self.role.filter(|_| !thin)) else { return };
        let refracts = matches!(material.bsdf, Bsdf::Glass { .. } | Bsdf::Principled(_));
        // Where there is alpha, a path may come in unbent and leave bent.
        self.switch(Detail::SCALES, refracts && !is_loose(material, role) && material.alpha.is_none());
        if let Some(abbe) = body.abbe.filter(|_| refracts) {
            self.set(Slot::Dispersion, &abbe.recip().into());
            self.switch(Detail::DISPERSES, true);
        }
        let hollowed = self.host(self.role).filter(|_| role.closure == Closure::Hollow && !body.is_relative);
        let (filled, filling, its_role) = hollowed.unwrap_or((material, body, role));
        let own = self.entry(filled, filling, its_role);
        self.detail.entries[0] = own;
        self.flag(Handle::BODY, own != 0);
        self.flag(Handle::TRANSPARENT, own != 0 && own & entry::UNBENT == 0 && role.is_nested);
        let is_whole = hollowed.is_some() || !matches!(role.closure, Closure::Open | Closure::Hollow);
        self.switch(Detail::ENCLOSES, own != 0 && is_whole);
        self.switch(Detail::TINTS_BEHIND, !is_whole && body.absorption() != Vec3::ZERO && body.medium.is_none());
        self.switch(Detail::INWARD, role.is_inward_sphere);
    }

    /// 0 where a path need not know that it is within.
    fn entry(&mut self, material: &Material, body: &Body, role: Role) -> u32 {
        let (is_boundary, is_ratio) =
            (matches!(material.bsdf, Bsdf::Boundary(_)), body.is_relative || is_loose(material, role));
        let ior =
            if is_boundary || is_ratio { 1.0 } else { self.mean(&body.ior) * self.index_factor(body, Some(role)) };
        let is_lit = role.is_lit || is_boundary || role.closure == Closure::Open || material.alpha.is_some();
        let mut row = BodyRow {
            extinction: body.absorption(),
            dispersion: body.abbe.map_or(0.0, |abbe| (ior - 1.0) / abbe),
            switches: (BodyRow::LIT * u32::from(is_lit))
                | (BodyRow::ENDLESS * u32::from(role.closure == Closure::Endless)),
            ..BodyRow::clear(ior)
        };
        let (bodies, textures) = (&mut self.materials.bodies, &mut self.materials.textures);
        if let Bsdf::Subsurface(own) = &material.bsdf {
            let extinction = own.mean_free_path.recip();
            row = BodyRow { extinction, scattering: extinction, switches: row.switches | BodyRow::SUBSURFACE, ..row };
        } else if let Some(medium) = &body.medium {
            row = bodies.fill(row, medium, role.place.map(|index| self.survey.objects[index as usize]), textures);
        } else if row.extinction == Vec3::ZERO && (is_ratio || !role.is_nested) {
            return 0;
        }
        // A path may enter by one piece and leave by another, whatever their colours.
        let is_whole = role.closure == Closure::Closed && !is_boundary;
        let identity = if is_whole { std::ptr::from_ref(material).addr() } else { 0 };
        bodies.entry(row, body.priority, identity) | (entry::UNBENT * u32::from(is_boundary || is_ratio))
    }

    pub(super) fn sides(&mut self) {
        let (Some(sides), bodies, textures) =
            (&self.material.sides, &mut self.materials.bodies, &mut self.materials.textures)
        else {
            return;
        };
        self.detail.entries = sides.each_ref().map(|medium| bodies.declared(medium.as_deref(), textures));
        self.detail.switches = self.detail.switches & !(Detail::ENCLOSES | Detail::TINTS_BEHIND) | Detail::DECLARED;
        self.flag(Handle::BODY, true);
    }
}

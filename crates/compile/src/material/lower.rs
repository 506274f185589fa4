//! From a scene's material to its handle and cells.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::Vec3;
use rustc_hash::FxHashMap;
use tsuya_scene::{Body, Bsdf, Fresnel, Glow, Input, Material, Microfacets, Principled, Relief, Scatter};

use super::{Cell, Detail, Handle, Kind, Materials, SHARP_ROUGHNESS, Slot, look};
use crate::body::{Role, Survey};
use crate::texture::Usage;

/// What an object's shape does to its material.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Use {
    /// Whether its colours take the place of the material's own.
    pub colored: bool,
    pub is_shell: bool,
    pub role: Option<Role>,
}

/// By a material's address.
pub(super) type Known = FxHashMap<(usize, Use), Handle>;

/// One material on its way into the tables.
pub(super) struct Lowering<'a> {
    pub materials: &'a mut Materials,
    pub survey: &'a Survey<'a>,
    pub material: &'a Material,
    pub role: Option<Role>,
    flags: u32,
    pub detail: Detail,
}

impl Materials {
    pub(super) fn handle(&mut self, material: &Arc<Material>, used: Use, survey: &Survey, known: &mut Known) -> Handle {
        let (key, Use { colored, is_shell, role }) = ((Arc::as_ptr(material).addr(), used), used);
        if let Some(&handle) = known.get(&key) {
            return handle;
        }
        let parts: Vec<Handle> = material.parts().iter().map(|part| self.handle(part, used, survey, known)).collect();
        let mut lowering = Lowering { materials: self, survey, material, role, flags: 0, detail: Detail::zeroed() };
        let white = Input::from(1.0);
        let kind = lowering.material(
            material,
            if colored && !material.keeps_color && material.color.texture.is_none() { &white } else { &material.color },
        );
        if let [first, second] = parts[..] {
            lowering.mix([first, second]);
        }
        lowering.sides();
        lowering.switch(Detail::SHELL, is_shell);
        lowering.flag(Handle::TRANSPARENT, is_shell);
        let Lowering { flags, detail, .. } = lowering;
        let index = self.details.len() as u32;
        let handle = Handle((kind as u32) << Handle::KIND_SHIFT | flags | index);
        self.details.push(detail);
        self.features.flags |= flags;
        self.features.kinds |= 1 << kind as u32;
        self.features.switches |= detail.switches;
        if !self.kinds.contains(&kind) {
            self.kinds.push(kind);
        }
        known.insert(key, handle);
        handle
    }
}

fn is_sharp(roughness: &Input) -> bool {
    roughness.constant().is_some_and(|roughness| roughness.x < SHARP_ROUGHNESS)
}

impl Lowering<'_> {
    pub(super) fn set(&mut self, slot: Slot, input: &Input) {
        self.set_as(slot, input, slot.usage());
    }

    fn set_as(&mut self, slot: Slot, input: &Input, usage: Usage) {
        let texture = self.materials.textures.number(input, usage);
        let cells = &mut self.materials.cells[slot as usize];
        cells.resize(self.materials.details.len(), Cell::zeroed());
        cells.push(Cell { value: input.value, texture });
        self.materials.features.nonzero |= u64::from(input.value != Vec3::ZERO) << slot as u32;
        self.materials.features.textured |= u64::from(texture != 0) << slot as u32;
        self.flag(Handle::MAPPED, texture != 0);
        self.switch(Detail::LOCAL, input.texture.as_ref().is_some_and(|own| own.is_spatial() && !own.is_in_world));
    }

    pub(super) fn mean(&mut self, input: &Input) -> f32 {
        self.materials.textures.mean(input, Usage::Number).x
    }

    pub(super) fn flag(&mut self, flag: u32, on: bool) {
        self.flags |= flag * u32::from(on);
    }

    pub(super) fn switch(&mut self, switch: u32, on: bool) {
        self.detail.switches |= switch * u32::from(on);
    }

    fn material(&mut self, material: &Material, color: &Input) -> Kind {
        self.set(Slot::Color, color);
        let look = look::look(&material.bsdf, color, &mut self.materials.textures);
        for (slot, input) in [Slot::LookDiffuse, Slot::LookSpecular, Slot::LookShininess].into_iter().zip(&look) {
            self.set(slot, input);
        }
        if !material.emission.is_zero() || material.glow == Glow::Unlit {
            self.emission(material, if material.glow == Glow::Unlit { color } else { &material.emission });
        }
        if let Some(alpha) = &material.alpha {
            self.set(Slot::Alpha, alpha);
            self.flag(Handle::TRANSPARENT, true);
            self.switch(Detail::ALPHA, true);
            self.switch(Detail::MASK, material.alpha_cutoff.is_some());
            self.detail.alpha_cutoff = material.alpha_cutoff.unwrap_or(0.0);
        }
        match &material.relief {
            Some(Relief::Normal(input)) => self.set(Slot::NormalMap, input),
            Some(Relief::Bump(input)) => self.set(Slot::Bump, input),
            None => {}
        }
        self.flag(Handle::BUMPED, material.relief.is_some());
        self.switch(Detail::HEIGHT, matches!(material.relief, Some(Relief::Bump(_))));
        self.switch(Detail::HIDES_BACK, material.hides_back);
        self.bsdf(&material.bsdf)
    }

    fn emission(&mut self, material: &Material, radiance: &Input) {
        self.set(Slot::Emission, radiance);
        self.flag(Handle::EMITS, true);
        self.switch(Detail::BOTH_SIDES, material.glow != Glow::Front);
        self.switch(Detail::UNLIT, material.glow == Glow::Unlit);
        self.switch(Detail::TINTED_EMISSION, matches!(material.bsdf, Bsdf::None));
        if material.glow != Glow::Unlit {
            self.detail.brightness = self.materials.textures.mean(radiance, Usage::Color).element_sum() / 3.0;
        }
    }

    fn mix(&mut self, parts: [Handle; 2]) {
        self.detail.parts = parts;
        self.switch(Detail::MIX, true);
        self.flag(Handle::TRANSPARENT, true);
        for part in parts {
            let Detail { switches, brightness, .. } = self.materials.details[part.index()];
            self.flags |= part.0 & (Handle::EMITS | Handle::MAPPED);
            self.detail.switches |= switches & (Detail::BOTH_SIDES | Detail::LOCAL);
            self.detail.brightness += 0.5 * brightness;
        }
    }

    fn bsdf(&mut self, bsdf: &Bsdf) -> Kind {
        match bsdf {
            Bsdf::None => Kind::None,
            Bsdf::Phong { .. } => Kind::Phong,
            Bsdf::Diffuse(scatter) => {
                self.switch(Detail::BALL, *scatter == Scatter::Ball);
                Kind::Diffuse
            }
            Bsdf::Metal { fuzz } => {
                self.set(Slot::Roughness, fuzz);
                Kind::Metal
            }
            Bsdf::Glass { body, fresnel, microfacets } => self.glass(body, *fresnel, microfacets),
            Bsdf::Conductor { index, microfacets } => {
                for (slot, input) in [Slot::Eta, Slot::Extinction].into_iter().zip(index.iter().flatten()) {
                    self.set(slot, input);
                }
                let anisotropy = self.microfacets(microfacets);
                self.detail.albedo_table = self.materials.albedo_tables.loss(anisotropy);
                self.switch(Detail::COMPLEX_IOR, index.is_some());
                Kind::Conductor
            }
            Bsdf::Principled(principled) => self.principled(principled),
            Bsdf::Subsurface(own) => {
                self.set(Slot::Roughness, &own.roughness);
                self.detail.albedo_table = self.materials.albedo_tables.loss(0.0);
                self.body(&own.body, false);
                Kind::Subsurface
            }
            Bsdf::Boundary(body) => {
                self.body(body, false);
                self.switch(Detail::BOUNDARY, true);
                self.flag(Handle::TRANSPARENT, true);
                Kind::None
            }
            Bsdf::Mix { amount, .. } => {
                self.set_as(Slot::Alpha, amount, Usage::Number);
                Kind::None
            }
        }
    }

    /// Returns the mean anisotropy.
    fn microfacets(&mut self, microfacets: &Microfacets) -> f32 {
        let anisotropy = self.mean(&microfacets.anisotropy);
        self.set(Slot::Roughness, &microfacets.roughness);
        self.switch(Detail::COMPENSATE, microfacets.compensate);
        if anisotropy > 0.0 {
            self.set(Slot::Anisotropy, &microfacets.anisotropy);
            self.set(Slot::Rotation, &microfacets.rotation);
            self.switch(Detail::ANISOTROPIC, true);
            self.flag(Handle::MAPPED, true);
        }
        anisotropy
    }

    pub(super) fn pane(&mut self, on: bool) {
        self.switch(Detail::PANE, on);
        self.flag(Handle::TRANSPARENT, on);
    }

    fn glass(&mut self, body: &Body, fresnel: Fresnel, microfacets: &Microfacets) -> Kind {
        self.detail.switches |= (fresnel as u32) << Detail::FRESNEL_SHIFT;
        // Schlick's curve reflects even at an index of 1.
        let airy = self.is_like_air(body) && fresnel != Fresnel::Schlick;
        self.body(body, body.thin || airy);
        if is_sharp(&microfacets.roughness) || (airy && !body.thin) {
            self.pane(body.thin || airy);
            return Kind::Glass;
        }
        if body.thin {
            let (roughness, body) = (microfacets.roughness.clone(), body.clone());
            let specular = f32::from(fresnel != Fresnel::None).into();
            return self.principled(&Principled {
                roughness,
                body,
                specular,
                transmission: 1.0.into(),
                ..Default::default()
            });
        }
        let (anisotropy, ior) = (self.microfacets(microfacets), self.usual_ratio(body));
        self.detail.albedo_table = self.materials.albedo_tables.glass(anisotropy, ior, fresnel, 1.0);
        Kind::RoughGlass
    }
}

//! A material, with what the graphics state and a shape add to it.

use std::any::Any;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;
use tsuya_scene::{Bsdf, Glow, Input, Material, Relief};

use crate::Error;
use crate::pbrt::context::Context;
use crate::pbrt::state::{Glowing, Media};
use crate::pbrt::version::Version;

#[derive(Clone)]
pub struct Dress {
    pub material: Arc<Material>,
    pub glowing: Option<Rc<Glowing>>,
    /// Multiplies the light.
    pub gain: f32,
    pub alpha: Option<Input>,
    pub sides: Option<Media>,
    /// The tilt for a slope of 1 in the surface's coordinates, where bump maps are to become normal maps.
    pub tilt: Option<f32>,
}

/// A dress, by its addresses and bits.
type Key = ([usize; 5], [u32; 3]);

/// Each keeps alive what its key has the addresses of.
#[derive(Default)]
pub struct Dressed(HashMap<Key, (Arc<Material>, Box<dyn Any>)>);

fn address<T>(shared: Option<&Arc<T>>) -> usize {
    shared.map_or(0, |shared| Arc::as_ptr(shared).addr())
}

impl Dressed {
    pub fn material(&mut self, context: &Context, dress: &Dress) -> Result<Arc<Material>, Error> {
        let Dress { material, glowing, gain, alpha, sides, tilt } = dress;
        if glowing.is_none() && alpha.is_none() && sides.is_none() && tilt.is_none() {
            return Ok(material.clone());
        }
        let [inside, outside] = [0, 1].map(|side| address(sides.as_ref().and_then(|sides| sides[side].as_ref())));
        let (lamp, mask) = (
            glowing.as_ref().map_or(0, |own| Rc::as_ptr(own).addr()),
            alpha.as_ref().and_then(|own| own.texture.as_ref()),
        );
        let key = (
            [address(Some(material)), lamp, address(mask), inside, outside],
            [*gain, alpha.as_ref().map_or(1.0, |alpha| alpha.value.x), tilt.unwrap_or(0.0)].map(f32::to_bits),
        );
        if let Some((material, _)) = self.0.get(&key) {
            return Ok(material.clone());
        }
        let alpha = alpha.clone().map(|alpha| context.clamped(alpha)).transpose()?;
        let made = Dress { alpha, ..dress.clone() }.put_on(material, context)?;
        self.0.insert(key, (made.clone(), Box::new(dress.clone())));
        Ok(made)
    }
}

impl Dress {
    fn put_on(&self, material: &Material, context: &Context) -> Result<Arc<Material>, Error> {
        context.charge(size_of::<Material>())?;
        let mut material = material.clone();
        // What lies behind a subsurface material is its own, and a path leaves it into the medium that it came from.
        material.sides = self.sides.clone().filter(|_| !matches!(material.bsdf, Bsdf::Subsurface(_)));
        if let Bsdf::Mix { parts: [first, second], .. } = &mut material.bsdf {
            (*first, *second) = (self.put_on(first, context)?, self.put_on(second, context)?);
            return Ok(Arc::new(material));
        }
        if let Some(own) = &self.glowing {
            material.emission = own.radiance.scaled(Vec3::splat(self.gain));
            material.glow = if own.is_two_sided { Glow::BothSides } else { Glow::Front };
            if matches!(material.bsdf, Bsdf::Diffuse(_)) && material.color.is_zero() {
                material.bsdf = Bsdf::None;
            }
        }
        if self.alpha.is_some() {
            // Version 3 cuts a shape away only where its alpha is 0.
            (material.alpha, material.alpha_cutoff) =
                (self.alpha.clone(), (context.version == Version::V3).then_some(1e-4));
        }
        if let (Some(tilt), Some(Relief::Bump(height))) = (self.tilt, &material.relief)
            && let Some(normals) = context.normal_map(height, tilt)?
        {
            material.relief = Some(Relief::Normal(normals));
        }
        Ok(Arc::new(material))
    }
}

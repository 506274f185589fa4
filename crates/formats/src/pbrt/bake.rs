//! Functions of textures, as single textures. Each texture here says whether it is sRGB.

use std::sync::Arc;

use glam::{Affine2, UVec2, Vec2, Vec3};
use half::f16;
use tsuya_scene::color::quantizer;
use tsuya_scene::parallel;
use tsuya_scene::{Channel, Figure, Image, Input, Mapping, Texels, Texture, Transfer, Wrap};

use super::context::Context;
use super::spectrum::LUMINANCE;
use super::version::Version;
use crate::Error;

/// Of an image that is made from textures which are placed differently.
const MAX_SIDE: f32 = 2048.0;
/// Of the colours that a solid texture runs through.
pub const RAMP_TEXELS: u32 = 1024;

/// `place` is in the image's own coordinates. For a solid texture, its u is the pattern's value.
pub fn texel(texture: &Texture, place: Vec2) -> Vec3 {
    if is_bare_solid(texture) {
        return texture.range[0].lerp(texture.range[1], place.x);
    }
    let size = UVec2::new(texture.image.width, texture.image.height).as_ivec2();
    let at = Vec2::new(place.x, 1.0 - place.y) * size.as_vec2();
    let at = if texture.nearest { at.floor() } else { at - 0.5 };
    let (first, share) = (at.floor().clamp(Vec2::splat(-1e9), Vec2::splat(1e9)).as_ivec2(), at - at.floor());
    let wrapped = |axis: usize, step: i32| match texture.wrap[axis] {
        Wrap::Repeat => (first[axis] + step).rem_euclid(size[axis]) as u32,
        _ => (first[axis] + step).clamp(0, size[axis] - 1) as u32,
    };
    let weight = |axis: usize, step: i32| if step == 0 { 1.0 - share[axis] } else { share[axis] };
    let taps = [(0, 0), (1, 0), (0, 1), (1, 1)]
        .map(|(x, y)| (wrapped(1, y) * texture.image.width + wrapped(0, x), weight(0, x) * weight(1, y)));
    ranged(texture, texture.image.blend(taps, texture.srgb == Some(true)))
}

fn is_bare_solid(texture: &Texture) -> bool {
    texture.pattern.is_some() && texture.image.width == 1
}

/// Whether one image can stand for both: they go by the same coordinates, and if those have no end, in the same way.
fn can_join(one: &Texture, other: &Texture) -> bool {
    let source = |own: &Texture| (own.mapping, own.pattern, own.space, own.uv_set);
    let is_endless = matches!(one.mapping, Mapping::Planar | Mapping::Cylindrical);
    source(one) == source(other) && (!is_endless || (one.transform, one.wrap) == (other.transform, other.wrap))
}

fn ranged(texture: &Texture, texel: glam::Vec4) -> Vec3 {
    let picked = texture.channel.map_or(texel.truncate(), |channel| Vec3::splat(texel[channel as usize]));
    texture.range[0] + (texture.range[1] - texture.range[0]) * picked
}

pub fn mean(input: &Input) -> Vec3 {
    let of = |texture: &Arc<Texture>| ranged(texture, texture.image.mean(texture.srgb == Some(true)));
    input.value * input.texture.as_ref().map_or(Vec3::ONE, of)
}

/// `color` takes a texel's centre, with v running up. Without `is_wide` it is kept from 0 to 1, in sRGB bytes.
pub fn paint(size: UVec2, is_wide: bool, color: &(dyn Fn(Vec2) -> Vec3 + Sync)) -> Texture {
    let row = |y: u32| {
        let places = (0..size.x).map(move |x| (UVec2::new(x, size.y - 1 - y).as_vec2() + 0.5) / size.as_vec2());
        places.flat_map(|place| color(place).to_array())
    };
    let half = |value: f32| f16::from_f32(if value.is_nan() { 0.0 } else { value.clamp(-6e4, 6e4) }).to_bits();
    let texels = match is_wide {
        true => Texels::Halves(parallel::map(0..size.y, |y| row(y).map(half).collect::<Vec<_>>()).concat()),
        false => Texels::Bytes(
            parallel::map(0..size.y, |y| row(y).map(quantizer(Transfer::Srgb)).collect::<Vec<_>>()).concat(),
        ),
    };
    Texture { srgb: Some(true), ..Texture::new(Arc::new(Image::new(size.x, size.y, 3, texels))) }
}

impl Context<'_> {
    /// For a `function` that is linear in each input, and treats the channels alike. It makes no image unless it must.
    #[track_caller]
    pub fn blend<const N: usize>(
        &self,
        inputs: [&Input; N],
        function: impl Fn([Vec3; N]) -> Vec3 + Sync,
    ) -> Result<Input, Error> {
        let textures: Vec<_> = inputs.iter().flat_map(|input| &input.texture).collect();
        let [only] = textures[..] else { return self.bake(inputs, function) };
        let range = [0, 1].map(|end| function(inputs.map(|input| input.ends()[end])));
        Ok(Texture { range, ..(**only).clone() }.into())
    }

    #[track_caller]
    pub fn bake<const N: usize>(
        &self,
        inputs: [&Input; N],
        function: impl Fn([Vec3; N]) -> Vec3 + Sync,
    ) -> Result<Input, Error> {
        let textures = || inputs.iter().flat_map(|input| &input.texture);
        // An image has the most to lose.
        let Some(kept) = textures().find(|own| own.pattern.is_none() && own.uv_set == 0).or(textures().next()) else {
            return Ok(function(inputs.map(|input| input.value)).into());
        };
        let joined = inputs.map(|input| match &input.texture {
            Some(other) if !can_join(kept, other) => {
                self.reading
                    .warn("where textures with different mappings are combined, all but one become their means");
                mean(input).into()
            }
            _ => input.clone(),
        });
        if kept.pattern.is_some_and(|pattern| pattern.figure == Figure::Checker) {
            let range = [0, 1].map(|end| function(joined.each_ref().map(|input| input.ends()[end])));
            return Ok(Texture { range, ..Texture::clone(kept) }.into());
        }
        self.bake_any(joined.each_ref(), &function)
    }

    /// Is compiled once for each count of inputs, and not for each function.
    #[track_caller]
    fn bake_any<const N: usize>(
        &self,
        inputs: [&Input; N],
        function: &(dyn Fn([Vec3; N]) -> Vec3 + Sync),
    ) -> Result<Input, Error> {
        let textures: Vec<_> = inputs.iter().flat_map(|input| &input.texture).collect();
        // Many materials do the same to one texture. A function is known by its place in the code and by some results.
        let probes = [0.0, 0.1, 0.5, 1.0]
            .map(|share| function(inputs.map(|input| input.ends()[0].lerp(input.ends()[1], share))));
        let images: Vec<_> = textures.iter().map(|texture| texture.image.clone()).collect();
        let addresses: Vec<_> = images.iter().map(Arc::as_ptr).collect();
        let key = format!("{} {inputs:?} {addresses:?} {probes:?}", std::panic::Location::caller());
        self.remembered(key, images, || self.joined(inputs, function))
    }

    /// What `make` gives, or gave for this `key`. That holds the addresses of the `images`.
    pub fn remembered(
        &self,
        key: String,
        images: Vec<Arc<Image>>,
        make: impl FnOnce() -> Result<Input, Error>,
    ) -> Result<Input, Error> {
        if let Some((known, _)) = self.baked.borrow().get(&key) {
            return Ok(known.clone());
        }
        let made = make()?;
        self.baked.borrow_mut().insert(key, (made.clone(), images));
        Ok(made)
    }

    /// At least one has a texture, and all of those can be joined.
    fn joined<const N: usize>(
        &self,
        inputs: [&Input; N],
        function: &(dyn Fn([Vec3; N]) -> Vec3 + Sync),
    ) -> Result<Input, Error> {
        let textures: Vec<_> = inputs.iter().flat_map(|input| &input.texture).collect();
        let first = textures[0];
        // Textures that are placed alike are joined in their own space, and others over the surface's unit square.
        let is_alike = textures.iter().all(|other| (other.transform, other.wrap) == (first.transform, first.wrap));
        let to_image = |texture: &Texture| if is_alike { Affine2::IDENTITY } else { texture.transform };
        let detail = |texture: &&Arc<Texture>| {
            let width = if is_bare_solid(texture) { RAMP_TEXELS } else { texture.image.width };
            let size = Vec2::new(width as f32, texture.image.height as f32);
            let scale = to_image(texture).matrix2;
            let stretched = (size * Vec2::new(scale.x_axis.x, scale.y_axis.y).abs()).ceil();
            if is_alike { size } else { stretched.clamp(Vec2::splat(512.0), Vec2::splat(MAX_SIDE)) }
        };
        let size = textures.iter().map(detail).fold(Vec2::ONE, Vec2::max).as_uvec2();
        let corners = (0..1 << N).map(|ends| function(std::array::from_fn(|at| inputs[at].ends()[ends >> at & 1])));
        let is_wide = corners.into_iter().any(|corner| corner != corner.saturate())
            || textures
                .iter()
                .any(|texture| !matches!(texture.image.texels, Texels::Bytes(_)) || texture.image.width <= 2);
        self.charge(size.as_usizevec2().element_product() * if is_wide { 6 } else { 3 })?;
        let at = |input: &Input, place: Vec2| {
            let of = |texture: &Arc<Texture>| texel(texture, to_image(texture).transform_point2(place));
            input.value * input.texture.as_ref().map_or(Vec3::ONE, of)
        };
        let painted = paint(size, is_wide, &|place| function(inputs.map(|input| at(input, place))));
        let (transform, wrap) =
            if is_alike { (first.transform, first.wrap) } else { (Affine2::IDENTITY, painted.wrap) };
        let (Texture { image, srgb, channel, range, .. }, nearest) = (painted, textures.iter().all(|own| own.nearest));
        Ok(Texture { image, srgb, channel, range, transform, wrap, nearest, ..Texture::clone(first) }.into())
    }

    /// Kept from 0 to 1.
    pub fn clamped(&self, input: Input) -> Result<Input, Error> {
        if input.ends().iter().all(|&end| end == end.saturate()) {
            return Ok(input);
        }
        self.bake([&input], |[value]| value.saturate())
    }

    /// The same in all three channels, wherever it is used.
    pub fn grey(&self, input: Input) -> Result<Input, Error> {
        let is_grey = |color: Vec3| color.min_element() == color.max_element();
        let is_single = |texture: &Arc<Texture>| texture.channel.is_some() || texture.image.channels < 3;
        if input.ends().into_iter().all(is_grey) && input.texture.as_ref().is_none_or(is_single) {
            return Ok(input);
        }
        let weights = if self.version == Version::V3 { LUMINANCE } else { Vec3::splat(1.0 / 3.0) };
        let mut grey = self.bake([&input], |[color]| Vec3::splat(color.dot(weights)))?;
        grey.texture.iter_mut().for_each(|texture| Arc::make_mut(texture).channel = Some(Channel::Red));
        Ok(grey)
    }
}

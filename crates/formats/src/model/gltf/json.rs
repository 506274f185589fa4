//! The parts of glTF's JSON that are read. Anything else is ignored, as the specification asks.

use std::collections::BTreeMap;

use serde::Deserialize;

/// Structs whose fields may all be absent.
macro_rules! objects {
    ($($name:ident { $($field:ident $(as $key:literal)?: $type:ty $(= $default:expr)?,)* })+) => {$(
        #[derive(Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[serde(rename = $key)])? pub $field: $type,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: objects!(@or $($default)?),)* }
            }
        }
    )+};
    (@or) => { Default::default() };
    (@or $default:expr) => { $default };
}

/// Accessors by the names of their attributes.
pub type Attributes = BTreeMap<String, usize>;

objects! {
    Root {
        asset: Asset,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        images: Vec<Image>,
        samplers: Vec<Sampler>,
        cameras: Vec<Camera>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        extensions: RootExtensions,
    }
    Preamble { asset: Asset, }
    Asset { version: String, min_version: Option<String>, }
    RootExtensions { lights as "KHR_lights_punctual": Lights, variants as "KHR_materials_variants": Variants, }
    Lights { lights: Vec<Light>, }
    Light { kind as "type": String, color: [f32; 3] = [1.0; 3], intensity: f32 = 1.0, range: Option<f32>, spot: Spot, }
    Spot { inner_cone_angle: f32, outer_cone_angle: f32 = std::f32::consts::FRAC_PI_4, }
    Variants { variants: Vec<Named>, }
    Named { name: String, }
    Scene { nodes: Vec<usize>, }
    Node {
        name: String,
        children: Vec<usize>,
        mesh: Option<usize>,
        camera: Option<usize>,
        skin: Option<usize>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: [f64; 4] = [0.0, 0.0, 0.0, 1.0],
        scale: [f64; 3] = [1.0; 3],
        weights: Option<Vec<f32>>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        light as "KHR_lights_punctual": Option<NodeLight>,
        instancing as "EXT_mesh_gpu_instancing": Instancing,
        visibility as "KHR_node_visibility": Visibility,
    }
    NodeLight { light: usize, }
    Instancing { attributes: Attributes, }
    Visibility { visible: bool = true, }
    Mesh { name: String, primitives: Vec<Primitive>, weights: Vec<f32>, }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: u32 = 4,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions { draco as "KHR_draco_mesh_compression": Option<Draco>, variants as "KHR_materials_variants": Mappings, }
    Draco { buffer_view: usize, attributes: BTreeMap<String, u32>, }
    Mappings { mappings: Vec<Mapping>, }
    Mapping { material: usize, variants: Vec<usize>, }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        kind as "type": String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparsePart, values: SparsePart, }
    SparsePart { buffer_view: usize, byte_offset: usize, component_type: u32, }
    View { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: Option<usize>, extensions: ViewExtensions, }
    ViewExtensions { meshopt as "KHR_meshopt_compression": Option<Meshopt>, older as "EXT_meshopt_compression": Option<Meshopt>, }
    Meshopt { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: usize, count: usize, mode: String, filter: Option<String>, }
    Buffer { uri: Option<String>, }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: TextureExtensions, }
    TextureExtensions { webp as "EXT_texture_webp": Source, basis as "KHR_texture_basisu": Source, }
    Source { source: Option<usize>, }
    Image { uri: Option<String>, buffer_view: Option<usize>, }
    Sampler { mag_filter: u32, wrap_s: u32, wrap_t: u32, }
    Camera { name: String, perspective: Option<Perspective>, orthographic: Option<Orthographic>, }
    Perspective { yfov: f32, znear: f32, aspect_ratio: Option<f32>, }
    Orthographic { xmag: f32, ymag: f32, znear: f32, }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize>, }
    Animation { name: String, channels: Vec<Channel>, samplers: Vec<Curve>, }
    Channel { sampler: usize, target: Target, }
    Target { node: Option<usize>, path: String, }
    Curve { input: usize, output: usize, interpolation: String, }
    TextureUse { index: usize, tex_coord: u32, scale: f32 = 1.0, extensions: UseExtensions, }
    UseExtensions { transform as "KHR_texture_transform": Transform, }
    Transform { offset: [f32; 2], rotation: f32, scale: [f32; 2] = [1.0; 2], tex_coord: Option<u32>, }
    Material {
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Option<TextureUse>,
        occlusion_texture: Option<TextureUse>,
        emissive_texture: Option<TextureUse>,
        emissive_factor: [f32; 3],
        alpha_mode: String,
        alpha_cutoff: f32 = 0.5,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MetallicRoughness {
        base_color_factor: [f32; 4] = [1.0; 4],
        base_color_texture: Option<TextureUse>,
        metallic_factor: f32 = 1.0,
        roughness_factor: f32 = 1.0,
        metallic_roughness_texture: Option<TextureUse>,
    }
    MaterialExtensions {
        glossy as "KHR_materials_pbrSpecularGlossiness": Option<SpecularGlossiness>,
        unlit as "KHR_materials_unlit": Option<Named>,
        strength as "KHR_materials_emissive_strength": Strength,
        transmission as "KHR_materials_transmission": Transmission,
        volume as "KHR_materials_volume": Volume,
        ior as "KHR_materials_ior": Ior,
        specular as "KHR_materials_specular": Specular,
        clearcoat as "KHR_materials_clearcoat": Clearcoat,
        sheen as "KHR_materials_sheen": Sheen,
        anisotropy as "KHR_materials_anisotropy": Anisotropy,
        iridescence as "KHR_materials_iridescence": Iridescence,
        diffuse as "KHR_materials_diffuse_transmission": DiffuseTransmission,
        dispersion as "KHR_materials_dispersion": Dispersion,
    }
    SpecularGlossiness {
        diffuse_factor: [f32; 4] = [1.0; 4],
        diffuse_texture: Option<TextureUse>,
        specular_factor: [f32; 3] = [1.0; 3],
        glossiness_factor: f32 = 1.0,
        specular_glossiness_texture: Option<TextureUse>,
    }
    Strength { emissive_strength: f32 = 1.0, }
    Transmission { transmission_factor: f32, transmission_texture: Option<TextureUse>, }
    Volume { thickness_factor: f32, attenuation_distance: Option<f32>, attenuation_color: [f32; 3] = [1.0; 3], }
    Ior { ior: f32 = 1.5, }
    Specular {
        specular_factor: f32 = 1.0,
        specular_texture: Option<TextureUse>,
        specular_color_factor: [f32; 3] = [1.0; 3],
        specular_color_texture: Option<TextureUse>,
    }
    Clearcoat {
        clearcoat_factor: f32,
        clearcoat_texture: Option<TextureUse>,
        clearcoat_roughness_factor: f32,
        clearcoat_roughness_texture: Option<TextureUse>,
        clearcoat_normal_texture: Option<TextureUse>,
    }
    Sheen {
        sheen_color_factor: [f32; 3],
        sheen_color_texture: Option<TextureUse>,
        sheen_roughness_factor: f32,
        sheen_roughness_texture: Option<TextureUse>,
    }
    Anisotropy { anisotropy_strength: f32, anisotropy_rotation: f32, anisotropy_texture: Option<TextureUse>, }
    Iridescence {
        iridescence_factor: f32,
        iridescence_texture: Option<TextureUse>,
        iridescence_ior: f32 = 1.3,
        iridescence_thickness_minimum: f32 = 100.0,
        iridescence_thickness_maximum: f32 = 400.0,
        iridescence_thickness_texture: Option<TextureUse>,
    }
    DiffuseTransmission {
        diffuse_transmission_factor: f32,
        diffuse_transmission_texture: Option<TextureUse>,
        diffuse_transmission_color_factor: [f32; 3] = [1.0; 3],
        diffuse_transmission_color_texture: Option<TextureUse>,
    }
    Dispersion { dispersion: f32, }
}

impl View {
    pub fn meshopt(&self) -> Option<&Meshopt> {
        self.extensions.meshopt.as_ref().or(self.extensions.older.as_ref())
    }
}

impl TextureUse {
    /// Which `TEXCOORD` it reads.
    pub fn set(&self) -> u32 {
        self.extensions.transform.tex_coord.unwrap_or(self.tex_coord)
    }
}

impl Material {
    /// The factor and the texture of its colour, in whichever model it has.
    pub fn base(&self) -> ([f32; 4], &Option<TextureUse>) {
        let metallic = &self.pbr_metallic_roughness;
        self.extensions.glossy.as_ref().map_or((metallic.base_color_factor, &metallic.base_color_texture), |glossy| {
            (glossy.diffuse_factor, &glossy.diffuse_texture)
        })
    }

    /// Those that show, the most telling first.
    pub fn textures(&self) -> impl Iterator<Item = &TextureUse> {
        let MaterialExtensions {
            glossy,
            transmission,
            specular,
            clearcoat,
            sheen,
            anisotropy,
            iridescence,
            diffuse,
            ..
        } = &self.extensions;
        let finish = glossy.as_ref().map_or(&self.pbr_metallic_roughness.metallic_roughness_texture, |glossy| {
            &glossy.specular_glossiness_texture
        });
        let main =
            [self.base().1, &self.normal_texture, finish, &self.emissive_texture, &transmission.transmission_texture];
        let coat =
            [&clearcoat.clearcoat_texture, &clearcoat.clearcoat_roughness_texture, &clearcoat.clearcoat_normal_texture];
        let others = [
            &specular.specular_texture,
            &specular.specular_color_texture,
            &sheen.sheen_color_texture,
            &sheen.sheen_roughness_texture,
            &anisotropy.anisotropy_texture,
            &iridescence.iridescence_texture,
            &iridescence.iridescence_thickness_texture,
            &diffuse.diffuse_transmission_texture,
            &diffuse.diffuse_transmission_color_texture,
        ];
        main.into_iter().chain(coat).chain(others).flatten()
    }

    /// The sets of coordinates that its textures read, in that order. A grain with no texture follows the first.
    pub fn sets(&self) -> Vec<u32> {
        let is_bare_grain = self.extensions.anisotropy.anisotropy_strength > 0.0 && self.textures().next().is_none();
        self.textures()
            .map(TextureUse::set)
            .chain(is_bare_grain.then_some(0))
            .fold(Vec::new(), |sets, set| if sets.contains(&set) { sets } else { [sets, vec![set]].concat() })
    }
}

//! What the handwritten shaders know of a batch. One definition gives the struct in both languages.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use tsuya_compile::primitive::id;
use tsuya_film::{Layer, Layout, Pass};
use tsuya_kernel::Job;

macro_rules! shared {
    (pairs { $($(#[$pair_doc:meta])* $pair:ident,)+ } words { $($(#[$word_doc:meta])* $word:ident,)+ }) => {
        /// The widest fields come first, so that neither language pads it.
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C)]
        pub struct Shared {
            $($(#[$pair_doc])* pub $pair: UVec2,)+
            $($(#[$word_doc])* pub $word: u32,)+
        }

        impl Shared {
            pub fn in_wgsl() -> &'static str {
                concat!("struct Job { ", $(stringify!($pair), ": vec2u, ",)+ $(stringify!($word), ": u32, ",)+ "}\n")
            }
        }
    };
}

shared! {
    pairs {
        size,
        /// Where the children that every ray visits start in the BVH, and how many they are.
        tops,
    }
    words {
        transparent,
        keeps_backdrop,
        /// Of a tile. The last counts dropped samples.
        planes,
        /// Each is `id::NONE` where the film doesn't keep it.
        normal_plane,
        albedo_plane,
        backdrop_plane,
        shadow_plane,
        guides_plane,
        imbalance_plane,
        weight_plane,
        /// The paths that there is room for.
        capacity,
        /// In this batch.
        tiles,
    }
}

impl Shared {
    pub fn new(job: &Job, layout: &Layout, tops: UVec2) -> Self {
        let plane = |found: Option<usize>| found.map_or(id::NONE, |plane| plane as u32);
        Self {
            size: layout.size.into(),
            tops,
            transparent: job.world.tables.lights.transparent.into(),
            keeps_backdrop: job.keeps_backdrop().into(),
            planes: layout.plane_count() as u32 + 1,
            normal_plane: plane(layout.plane_of_pass(Pass::Normal)),
            albedo_plane: plane(layout.plane_of_pass(Pass::Albedo)),
            backdrop_plane: plane(layout.plane_of_layer(Layer::Backdrop)),
            shadow_plane: plane(layout.plane_of_layer(Layer::Shadow)),
            guides_plane: plane(layout.plane_of_layer(Layer::Guides)),
            imbalance_plane: plane(layout.plane_of_layer(Layer::Imbalance)),
            weight_plane: plane(layout.plane_of_layer(Layer::Weight)),
            ..Self::zeroed()
        }
    }
}

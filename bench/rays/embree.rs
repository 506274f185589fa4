//! As much of Embree 4's C interface as it takes to trace spheres, triangles and quads. `EMBREE` names the library.

#![expect(unsafe_code, reason = "Embree is a C library")]

use std::error::Error;
use std::ffi::c_void;
use std::ptr::null;

use glam::Vec3;
use libloading::Library;
use tsuya_bvh::Query;
use tsuya_compile::primitive::Primitives;

type Handle = *const c_void;

/// `RTCRayHit` or `RTCRayHit16`: origin, start, direction, time, end, mask, two more words, and then the hit's normal.
#[repr(C, align(64))]
struct Packet<const N: usize>([[f32; N]; 21]);

#[repr(C, align(64))]
struct Valid([i32; 16]);

/// `RTCIntersectArguments` or `RTCOccludedArguments`
#[repr(C)]
struct Arguments {
    flags: u32,
    features: u32,
    hooks: [Handle; 3],
}

pub struct Embree {
    scene: Handle,
    /// For the nearest hit, and for any.
    one: [unsafe extern "C" fn(Handle, *mut c_void, &Arguments); 2],
    sixteen: [unsafe extern "C" fn(&Valid, Handle, *mut c_void, &Arguments); 2],
}

impl Embree {
    pub fn new(primitives: &Primitives) -> Result<Self, Box<dyn Error>> {
        const TRIANGLES: u32 = 0;
        const SPHERES: u32 = 50;
        const INDICES_OF_THREE: [u32; 2] = [0, 0x5003];
        const VERTICES_OF_THREE: [u32; 2] = [1, 0x9003];
        const VERTICES_OF_FOUR: [u32; 2] = [1, 0x9004];
        let triangles = &primitives.triangles;
        let mut corners: Vec<Vec3> = (0..triangles.placed()).flat_map(|row| triangles.get(row).corners).collect();
        for flat in &primitives.flats.rows {
            let (origin, u, v) = (flat.origin, flat.u, flat.v);
            corners.extend([origin, origin + u, origin + u + v, origin, origin + u + v, origin + v]);
        }
        let indices: Vec<u32> = (0..corners.len() as u32).collect();
        // SAFETY: the signatures are those of `embree4/rtcore.h`, and each buffer is filled to the size that was asked for.
        unsafe {
            // Its threads outlive the scene, so it is never unloaded.
            let library = Box::leak(Box::new(Library::new(std::env::var_os("EMBREE").ok_or("EMBREE is not set")?)?));
            let make = |name: &str, from: Handle| {
                Ok::<_, libloading::Error>(library.get::<extern "C" fn(Handle) -> Handle>(name)?(from))
            };
            let commit = |name: &str, what: Handle| library.get::<extern "C" fn(Handle)>(name).map(|call| call(what));
            let new_geometry = library.get::<extern "C" fn(Handle, u32) -> Handle>("rtcNewGeometry")?;
            let attach = library.get::<extern "C" fn(Handle, Handle) -> u32>("rtcAttachGeometry")?;
            let new_buffer = library
                .get::<extern "C" fn(Handle, u32, u32, u32, usize, usize) -> *mut u8>("rtcSetNewGeometryBuffer")?;
            let fill = |geometry: Handle, [kind, format]: [u32; 2], bytes: &[u8]| {
                let stride = format as usize % 16 * 4;
                new_buffer(geometry, kind, 0, format, stride, bytes.len() / stride)
                    .copy_from(bytes.as_ptr(), bytes.len());
            };
            let device = make("rtcNewDevice", null())?;
            let (scene, mesh, spheres) =
                (make("rtcNewScene", device)?, new_geometry(device, TRIANGLES), new_geometry(device, SPHERES));
            fill(mesh, VERTICES_OF_THREE, bytemuck::cast_slice(&corners));
            fill(mesh, INDICES_OF_THREE, bytemuck::cast_slice(&indices));
            fill(spheres, VERTICES_OF_FOUR, bytemuck::cast_slice(&primitives.spheres.rows));
            for geometry in [mesh, spheres] {
                commit("rtcCommitGeometry", geometry)?;
                attach(scene, geometry);
            }
            commit("rtcCommitScene", scene)?;
            let one = [*library.get("rtcIntersect1")?, *library.get("rtcOccluded1")?];
            Ok(Self { scene, one, sixteen: [*library.get("rtcIntersect16")?, *library.get("rtcOccluded16")?] })
        }
    }

    /// The distances and normals of up to `N` rays, where `N` is 1 or 16. A miss is at `f32::MAX`, with no normal.
    /// A shadow ray that is blocked has a negative distance.
    pub fn trace<const N: usize>(&self, rays: &[[Vec3; 2]], query: Query) -> [(f32, Vec3); N] {
        let (mut packet, mut valid) = (Packet([[0.0; N]; 21]), Valid([0; 16]));
        for (lane, [origin, direction]) in rays.iter().enumerate() {
            let words = [
                origin.x,
                origin.y,
                origin.z,
                0.0,
                direction.x,
                direction.y,
                direction.z,
                0.0,
                if query == Query::Any { 1.0 } else { f32::MAX },
                f32::from_bits(!0),
            ];
            packet.0.iter_mut().zip(words).for_each(|(column, word)| column[lane] = word);
            valid.0[lane] = -1;
        }
        let arguments =
            Arguments { flags: u32::from(query == Query::NearestInBeams) << 16, features: !0, hooks: [null(); 3] };
        // SAFETY: the scene is committed, and the packet has the layout and alignment of its width.
        unsafe {
            match N {
                1 => self.one[usize::from(query == Query::Any)](self.scene, (&raw mut packet).cast(), &arguments),
                16 => self.sixteen[usize::from(query == Query::Any)](
                    &valid,
                    self.scene,
                    (&raw mut packet).cast(),
                    &arguments,
                ),
                _ => unreachable!("Embree has no such packets"),
            }
        }
        std::array::from_fn(|lane| (packet.0[8][lane], Vec3::from([12, 13, 14].map(|word| packet.0[word][lane]))))
    }
}

//! Intel's Open Image Denoise 2, loaded at run time so that nothing depends on it.

#![expect(unsafe_code, reason = "it calls a C library")]

use std::ffi::{CStr, OsStr, OsString, c_char, c_int, c_void};

use glam::Vec3;
use libloading::Library;

const VARIABLE: &str = "TSUYA_OIDN";
const NAME: &str = if cfg!(windows) {
    "OpenImageDenoise.dll"
} else if cfg!(target_os = "macos") {
    "libOpenImageDenoise.2.dylib"
} else {
    "libOpenImageDenoise.so.2"
};
const DEVICE_TYPE_CPU: c_int = 1;
const FORMAT_FLOAT3: c_int = 3;

type Handle = *mut c_void;

pub struct Oidn(Library);

/// Looks up a function, and calls it with the types that `oidn.h` gives it.
macro_rules! call {
    ($library:expr, $name:literal($($argument:expr => $type:ty),*) $(-> $result:ty)?) => {
        $library.get::<unsafe extern "C" fn($($type),*) $(-> $result)?>($name)
            .map_err(|_| format!("this Open Image Denoise has no {}: get version 2", $name))?($($argument),*)
    };
}

fn open(name: &OsStr) -> Result<Library, libloading::Error> {
    // Windows looks for the DLLs that a library needs beside it only with this flag, which takes an absolute path.
    #[cfg(windows)]
    if let Some(path) = std::path::absolute(name).ok().filter(|path| name != NAME && path.is_file()) {
        use libloading::os::windows::{self, LOAD_WITH_ALTERED_SEARCH_PATH};
        // SAFETY: as below.
        return unsafe { windows::Library::load_with_flags(path.as_os_str(), LOAD_WITH_ALTERED_SEARCH_PATH) }
            .map(Library::from);
    }
    // SAFETY: loading runs the library's initialisers, which the user has asked for by name.
    unsafe { Library::new(name) }
}

impl Oidn {
    pub fn load() -> Result<Self, String> {
        let name = std::env::var_os(VARIABLE).unwrap_or_else(|| OsString::from(NAME));
        open(&name).map(Self).map_err(|_| {
            format!(
                "Open Image Denoise 2 can't be loaded from {}: get it from https://www.openimagedenoise.org or as \
                 conda-forge's `openimagedenoise`, and set {VARIABLE} to the path of {NAME}; or use `--denoise builtin`",
                name.display()
            )
        })
    }

    pub(super) fn run(
        &self,
        [width, height]: [usize; 2],
        mut color: Vec<Vec3>,
        mut albedo: Vec<Vec3>,
        mut normal: Vec<Vec3>,
    ) -> Result<Vec<Vec3>, String> {
        assert!([&color, &albedo, &normal].iter().all(|image| image.len() == width * height));
        let (output, mut message) = (color.as_mut_ptr(), std::ptr::null());
        let (albedo, normal) = ((c"albedo", albedo.as_mut_ptr()), (c"normal", normal.as_mut_ptr()));
        // Guides are noisy behind glass, so they are filtered first, as the library's manual advises.
        let filters: [&[_]; 3] = [&[albedo], &[normal], &[(c"color", output), albedo, normal]];
        // SAFETY: the signatures are those of version 2, which alone has `oidnSetFilterBool`. Each image is width by
        // height packed triples and outlives the filter, which may work in place. A null handle only sets an error,
        // whose message lives until the next call on the device.
        unsafe {
            let device = call!(self.0, "oidnNewDevice"(DEVICE_TYPE_CPU => c_int) -> Handle);
            call!(self.0, "oidnSetDeviceInt"(device => Handle, c"numThreads".as_ptr() => *const c_char, rayon::current_num_threads() as c_int => c_int));
            call!(self.0, "oidnCommitDevice"(device => Handle));
            for images in filters {
                let filter =
                    call!(self.0, "oidnNewFilter"(device => Handle, c"RT".as_ptr() => *const c_char) -> Handle);
                for switch in [c"hdr", c"cleanAux"] {
                    call!(self.0, "oidnSetFilterBool"(filter => Handle, switch.as_ptr() => *const c_char, images.len() > 1 => bool));
                }
                for &(name, pixels) in images.iter().chain(&[(c"output", images[0].1)]) {
                    call!(self.0, "oidnSetSharedFilterImage"(
                        filter => Handle, name.as_ptr() => *const c_char, pixels => *mut Vec3, FORMAT_FLOAT3 => c_int,
                        width => usize, height => usize, 0 => usize, 0 => usize, 0 => usize
                    ));
                }
                call!(self.0, "oidnCommitFilter"(filter => Handle));
                call!(self.0, "oidnExecuteFilter"(filter => Handle));
                call!(self.0, "oidnReleaseFilter"(filter => Handle));
            }
            let code =
                call!(self.0, "oidnGetDeviceError"(device => Handle, &raw mut message => *mut *const c_char) -> c_int);
            let cause = if message.is_null() {
                format!("error {code}")
            } else {
                CStr::from_ptr(message).to_string_lossy().into_owned()
            };
            call!(self.0, "oidnReleaseDevice"(device => Handle));
            if code == 0 { Ok(color) } else { Err(format!("Open Image Denoise failed: {cause}")) }
        }
    }
}

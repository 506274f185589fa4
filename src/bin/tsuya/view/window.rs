//! The window: input, and what is drawn.

use std::num::NonZeroU32;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::time::Instant;

use glam::Vec2;
use softbuffer::{Context, Surface};
use tsuya::{Camera, Choice, Explanation, Method, Pass, printable};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use super::canvas::{Canvas, pack};
use super::controls;
use super::flags::View;
use super::studio::{Frame, News, Order, Wish};
use crate::console::{self, Failure};

const KEYS: [&str; 2] = [
    "drag: orbit   right or shift drag: pan   wheel: zoom   click: explain and focus   r: reset",
    "m: method   p: pass   + -: exposure   [ ]: aperture   s: save   c: copy camera   h: hide   q: quit",
];
const WHITE: u32 = 0xf1_f2_f4;
const RED: u32 = 0xff_8a_80;
/// In pixels. A button that moves less is a click.
const SLIP: f32 = 4.0;

pub struct Viewer<'a> {
    arguments: &'a View,
    start: Instant,
    orders: Sender<Order>,
    is_stale: Arc<AtomicBool>,
    surface: Option<Surface<Rc<Window>, Rc<Window>>>,
    failure: Option<String>,
    clipboard: Option<arboard::Clipboard>,
    wish: Wish,
    /// The file's.
    home: Camera,
    frame: Option<Frame>,
    explained: Option<Box<Explanation>>,
    /// A broken file's message stays until it loads.
    error: String,
    notice: String,
    hides_text: bool,
    cursor: Vec2,
    /// The button that is down, and where it last had an effect.
    press: Option<(MouseButton, Vec2)>,
    has_shift: bool,
}

impl<'a> Viewer<'a> {
    pub fn new(arguments: &'a View, wish: Wish, orders: Sender<Order>, start: Instant) -> Self {
        let (is_stale, surface, failure, clipboard, frame, explained, error, notice) = Default::default();
        let (home, (hides_text, cursor, press, has_shift)) = (wish.camera.clone(), Default::default());
        Self {
            arguments,
            start,
            orders,
            is_stale,
            surface,
            failure,
            clipboard,
            wish,
            home,
            frame,
            explained,
            error,
            notice,
            hides_text,
            cursor,
            press,
            has_shift,
        }
    }

    pub fn staleness(&self) -> Arc<AtomicBool> {
        self.is_stale.clone()
    }

    /// The rendering thread ends with it.
    pub fn close(self) -> Result<(), Failure> {
        self.is_stale.store(true, Ordering::SeqCst);
        self.failure.map_or(Ok(()), |cause| Err(Failure::File(format!("the window can't be opened: {cause}"))))
    }

    fn order(&self, order: Order) {
        // The flag comes first, or it could outlast the order.
        self.is_stale.store(true, Ordering::SeqCst);
        _ = self.orders.send(order);
    }

    fn want(&mut self, wish: Wish) {
        if wish != self.wish && wish.camera.validate().is_ok() {
            (self.wish, self.explained) = (wish.clone(), None);
            self.notice.clear();
            self.order(Order::Show(wish));
        }
    }

    fn aim(&mut self, camera: Camera) {
        self.want(Wish { camera, ..self.wish.clone() });
    }

    fn trace(&self, event: std::fmt::Arguments) {
        if self.arguments.trace {
            console::say(format!("{:.3} {event}", self.start.elapsed().as_secs_f64()));
        }
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Box<dyn std::error::Error>> {
        let screen = event_loop
            .primary_monitor()
            .map_or(Vec2::new(1920.0, 1080.0), |monitor| <[f32; 2]>::from(monitor.size()).into());
        let size = glam::UVec2::from(self.wish.size).as_vec2();
        let size = (size * (0.9 * screen / size).min_element().min(1.0)).max(Vec2::splat(64.0)).as_uvec2();
        let title = printable(format!("{} - tsuya", self.arguments.input.display()));
        let window = Rc::new(event_loop.create_window(
            Window::default_attributes().with_title(title).with_inner_size(PhysicalSize::new(size.x, size.y)),
        )?);
        self.wish.size = size.into();
        self.surface = Some(Surface::new(&Context::new(window.clone())?, window)?);
        self.order(Order::Show(self.wish.clone()));
        Ok(())
    }

    fn key(&mut self, key: &str) {
        let (mut wish, camera) = (self.wish.clone(), &self.wish.camera);
        match key {
            "m" => wish.method = if wish.method == Method::Path { Method::Phong } else { Method::Path },
            "p" => {
                wish.pass = Pass::ALL
                    .iter()
                    .copied()
                    .filter(|&pass| pass != Pass::Flow)
                    .skip_while(|&pass| wish.pass.is_some_and(|shown| shown != pass))
                    .nth(usize::from(wish.pass.is_some()))
            }
            "+" | "=" | "-" => wish.exposure = (wish.exposure + if key == "-" { -0.5 } else { 0.5 }).clamp(-40.0, 40.0),
            "[" | "]" => wish.camera = controls::stop(camera, key == "]"),
            "r" => wish.camera = self.home.clone(),
            "h" => self.hides_text ^= true,
            "s" => self.order(Order::Save),
            "c" => self.copy_camera(),
            _ => {}
        }
        self.want(wish);
    }

    fn copy_camera(&mut self) {
        let text = self.wish.camera.to_toml();
        _ = console::write_to_stdout(format!("{text}\n").as_bytes());
        // On X11 the text is there only as long as its owner is.
        self.clipboard = self.clipboard.take().or_else(|| arboard::Clipboard::new().ok());
        let is_copied = self.clipboard.as_mut().is_some_and(|clipboard| clipboard.set_text(text).is_ok());
        self.notice = format!("the camera is in the terminal{}", if is_copied { " and on the clipboard" } else { "" });
    }

    fn drag(&mut self) {
        let Some((button, last)) =
            self.press.filter(|(_, last)| self.wish.is_moving || last.distance(self.cursor) > SLIP)
        else {
            return;
        };
        let control = if button == MouseButton::Left && !self.has_shift { controls::orbit } else { controls::pan };
        self.press = Some((button, self.cursor));
        self.want(Wish {
            camera: control(&self.wish.camera, (self.cursor - last) / self.wish.size[1] as f32),
            is_moving: true,
            ..self.wish.clone()
        });
    }

    fn release(&mut self) {
        if self.press.take().is_some_and(|(button, _)| button == MouseButton::Left) && !self.wish.is_moving {
            self.order(Order::Explain(self.cursor.as_uvec2().into()));
        }
        self.want(Wish { is_moving: false, ..self.wish.clone() });
    }

    fn draw(&mut self) -> Option<()> {
        let (surface, frame, wish) = (self.surface.as_mut()?, self.frame.as_ref()?, &self.wish);
        let (size, zoom) = (surface.window().inner_size(), surface.window().scale_factor().round().max(1.0) as usize);
        surface.resize(NonZeroU32::new(size.width)?, NonZeroU32::new(size.height)?).ok()?;
        let mut buffer = surface.buffer_mut().ok()?;
        let mut canvas = Canvas { pixels: &mut buffer, width: size.width as usize, zoom };
        canvas.fill(&frame.pixels, frame.size.map(|side| side as usize));
        let shown = wish.pass.map_or("colour".to_owned(), |pass| pass.to_string());
        let status = format!("{}, {shown}, {} samples, exposure {:+}", wish.method, frame.samples, wish.exposure);
        let mut lines: Vec<(String, u32)> =
            [status, self.notice.clone()].into_iter().filter(|_| !self.hides_text).map(|line| (line, WHITE)).collect();
        if let Some(told) = &self.explained {
            told.strokes().iter().for_each(|stroke| canvas.stroke(stroke));
            let center = glam::UVec2::from(told.pixel()).as_vec2() + 0.5;
            [(8, 0), (4, WHITE)].into_iter().for_each(|(side, color)| canvas.dot(center, side, color));
            lines.extend(told.caption().into_iter().map(|(line, color)| (line, color.map_or(WHITE, pack))));
        }
        lines.extend(self.error.lines().map(|line| (line.to_owned(), RED)));
        canvas.lines(&lines, true);
        canvas.lines(
            &KEYS.into_iter().filter(|_| !self.hides_text).map(|line| (line.to_owned(), WHITE)).collect::<Vec<_>>(),
            false,
        );
        buffer.present().ok()
    }
}

impl ApplicationHandler<News> for Viewer<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.surface.is_none()
            && let Err(error) = self.open(event_loop)
        {
            self.failure = Some(error.to_string());
            event_loop.exit();
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, news: News) {
        let event = match news {
            News::Frame(frame) => {
                let Frame { size: [width, height], samples, .. } = self.frame.insert(frame);
                format!("frame {width}x{height} {samples}")
            }
            News::Reloaded(wishes) => {
                // What the edit changed takes effect, and the rest stays as the user has set it.
                fn edited<T: PartialEq>(own: T, old: T, new: T) -> T {
                    if old == new { own } else { new }
                }
                let ([old, new], own) = (*wishes, self.wish.clone());
                (self.home, self.error, self.explained) = (new.camera.clone(), String::new(), None);
                let (method, exposure) =
                    (edited(own.method, old.method, new.method), edited(own.exposure, old.exposure, new.exposure));
                self.want(Wish { camera: edited(own.camera, old.camera, new.camera), method, exposure, ..own });
                "reloaded".to_owned()
            }
            News::Failed(message) => {
                console::say(format!("error: {message}"));
                self.error = message;
                "failed".to_owned()
            }
            News::Saved(message) => {
                console::say(&message);
                self.notice = message;
                "saved".to_owned()
            }
            News::Explained(told) => {
                let camera = &self.wish.camera;
                if let Some(depth) = told.depth().filter(|_| camera.aperture() > 0.0) {
                    self.aim(camera.clone().with_focus(depth));
                }
                self.explained = Some(told);
                "explained".to_owned()
            }
        };
        self.draw();
        self.trace(format_args!("{event}"));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::RedrawRequested => _ = self.draw(),
            WindowEvent::Resized(size) if size.width.min(size.height) > 0 => {
                self.want(Wish { size: size.into(), ..self.wish.clone() })
            }
            WindowEvent::ModifiersChanged(modifiers) => self.has_shift = modifiers.state().shift_key(),
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor = Vec2::new(position.x as f32, position.y as f32);
                self.drag();
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                self.press = Some((button, self.cursor))
            }
            WindowEvent::MouseInput { .. } => self.release(),
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 40.0,
                };
                self.aim(controls::zoom(&self.wish.camera, notches));
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key, state: ElementState::Pressed, .. },
                is_synthetic: false,
                ..
            } => {
                match logical_key.as_ref() {
                    Key::Character("q") | Key::Named(NamedKey::Escape) => event_loop.exit(),
                    Key::Character(key) => self.key(&key.to_lowercase()),
                    _ => {}
                }
                self.draw();
            }
            _ => {}
        }
    }
}

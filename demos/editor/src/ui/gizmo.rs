//! The handles that move, turn and scale the selection.

use egui::{Color32, Key, Painter, Pos2, Rect, Stroke, vec2};
use glam::{Affine3A, Quat, Vec3};
use jogak_engine::{Command, Transform};
use jogak_reflect::ReflectExt;

use super::lens::{Lens, circle};
use crate::Action;
use crate::messages::Placed;

/// An axis's length, and how near the pointer must come to a handle, in points.
const SIZE: f32 = 80.0;
const REACH: f32 = 9.0;
/// Three axes, and the middle.
const COLORS: [Color32; 4] = [
    Color32::from_rgb(240, 80, 80),
    Color32::from_rgb(120, 220, 80),
    Color32::from_rgb(80, 140, 255),
    Color32::from_gray(220),
];
const MIDDLE: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Tool {
    #[default]
    Move,
    Rotate,
    Scale,
}

impl Tool {
    pub(super) const ALL: [(Self, &str, Key); 3] = [
        (Self::Move, "Move", Key::Num1),
        (Self::Rotate, "Rotate", Key::Num2),
        (Self::Scale, "Scale", Key::Num3),
    ];
}

#[derive(Clone, Copy)]
pub(super) struct Gizmo {
    tool: Tool,
    lens: Lens,
    origin: Vec3,
    /// The world's, or for scaling, the actor's.
    axes: [Vec3; 3],
    center: Pos2,
}

impl Gizmo {
    pub(super) fn new(tool: Tool, actor: &Placed, lens: Lens) -> Option<Self> {
        let placement = actor.parent * actor.local.matrix();
        let own = |axis| placement.transform_vector3(axis).normalize_or(axis);
        let axes = if tool == Tool::Scale { Vec3::AXES.map(own) } else { Vec3::AXES };
        let origin = placement.translation.into();
        Some(Self { tool, lens, origin, axes, center: lens.project(origin)? })
    }

    /// The lines of an axis's handle, on the screen.
    fn lines(&self, handle: usize) -> Vec<[Pos2; 2]> {
        let (axis, size) = (self.axes[handle], SIZE * self.lens.scale_at(self.origin));
        let project = |end: Vec3| self.lens.project(self.origin + end * size);
        let flat = |[from, to]: [Vec3; 2]| Some([project(from)?, project(to)?]);
        match self.tool {
            Tool::Rotate => circle(axis).filter_map(flat).collect(),
            _ => flat([axis * 0.15, axis]).into_iter().collect(),
        }
    }

    pub(super) fn handle_at(&self, pointer: Pos2) -> Option<usize> {
        if self.tool != Tool::Rotate && pointer.distance(self.center) < REACH {
            return Some(MIDDLE);
        }
        let distance = |[from, to]: [Pos2; 2]| {
            let along = (pointer - from).dot(to - from) / (to - from).length_sq().max(1e-3);
            pointer.distance(from.lerp(to, along.clamp(0.0, 1.0)))
        };
        let near =
            |handle| self.lines(handle).into_iter().map(move |line| (handle, distance(line)));
        let nearest = (0..MIDDLE).flat_map(near).min_by(|a, b| a.1.total_cmp(&b.1));
        nearest.filter(|it| it.1 < REACH).map(|(handle, _)| handle)
    }

    pub(super) fn paint(&self, painter: &Painter, lit: Option<usize>) {
        let color = |handle| if lit == Some(handle) { Color32::YELLOW } else { COLORS[handle] };
        for handle in 0..MIDDLE {
            for [from, to] in self.lines(handle) {
                painter.line_segment([from, to], Stroke::new(2.5, color(handle)));
                let ahead = (to - from).normalized() * 6.0;
                let tip = vec![to + ahead * 2.0, to - ahead.rot90(), to + ahead.rot90()];
                match self.tool {
                    Tool::Move => {
                        _ = painter.add(egui::Shape::convex_polygon(
                            tip,
                            color(handle),
                            Stroke::NONE,
                        ))
                    }
                    Tool::Scale => {
                        _ = painter.rect_filled(
                            Rect::from_center_size(to, vec2(10.0, 10.0)),
                            1.0,
                            color(handle),
                        )
                    }
                    Tool::Rotate => {}
                }
            }
        }
        if self.tool != Tool::Rotate {
            painter.circle_stroke(self.center, REACH - 2.0, Stroke::new(2.0, color(MIDDLE)));
        }
    }

    /// Where the pointer meets the plane through the origin with this normal, from the origin.
    fn on_plane(&self, pointer: Pos2, normal: Vec3) -> Option<Vec3> {
        let ray = self.lens.ray(pointer);
        let distance = (self.origin - ray.origin()).dot(normal) / ray.direction().dot(normal);
        (0.0..1e5).contains(&distance).then(|| ray.at(distance) - self.origin)
    }
}

/// A drag of one handle. Each edit is reckoned from where the drag began, so it does not matter how
/// far the snapshots lag.
pub(super) struct Drag {
    gizmo: Gizmo,
    pub(super) handle: usize,
    actors: Vec<Placed>,
    start: Pos2,
    last: Option<Pos2>,
}

impl Drag {
    pub(super) fn begin(gizmo: Gizmo, start: Pos2, actors: &[Placed]) -> Option<Self> {
        Some(Self {
            gizmo,
            handle: gizmo.handle_at(start)?,
            actors: actors.into(),
            start,
            last: None,
        })
    }

    /// The edit that follows the pointer, if that has moved.
    pub(super) fn follow(&mut self, pointer: Pos2, snaps: bool) -> Option<Action> {
        if pointer == self.last.unwrap_or(self.start) {
            return None;
        }
        let snap =
            |amount: f32, step: f32| if snaps { (amount / step).round() * step } else { amount };
        let command = |actor: &Placed| {
            let (Transform { translation, rotation, scale }, back) =
                (actor.local, actor.parent.inverse());
            let (field, value) = match self.gizmo.tool {
                Tool::Move => {
                    let shift =
                        back.transform_vector3(self.shift(pointer)?.map(|it| snap(it, 0.25)));
                    (
                        "translation",
                        (translation + Some(shift).filter(|it| it.is_finite())?).to_value(),
                    )
                }
                Tool::Rotate => {
                    let turn = self.turn(snap(self.angle(pointer), 15f32.to_radians()), back)?;
                    ("rotation", (turn * rotation).normalize().to_value())
                }
                Tool::Scale => {
                    let growth = snap(self.factor(pointer), 0.25).max(0.01) - 1.0;
                    let axes = Vec3::AXES.get(self.handle).unwrap_or(&Vec3::ONE);
                    ("scale", (scale * (1.0 + axes * growth)).to_value())
                }
            };
            Command::set(actor.guid, "Transform", field, value.ok()?).ok()
        };
        let command = Command::Batch(self.actors.iter().map(command).collect::<Option<_>>()?);
        let continues = self.last.replace(pointer).is_some();
        Some(Action::Edit { label: format!("{:?}", self.gizmo.tool), command, continues })
    }

    /// Along an axis, or for the middle, level with the ground.
    fn shift(&self, pointer: Pos2) -> Option<Vec3> {
        let (gizmo, axis) = (&self.gizmo, self.gizmo.axes.get(self.handle));
        let facing = |&axis: &Vec3| (gizmo.lens.position - gizmo.origin).reject_from(axis);
        let normal = axis.map_or(Vec3::Y, facing);
        let shift = gizmo.on_plane(pointer, normal)? - gizmo.on_plane(self.start, normal)?;
        Some(axis.map_or(shift * Vec3::new(1.0, 0.0, 1.0), |&axis| shift.project_onto(axis)))
    }

    /// How far the pointer has gone around the axis.
    fn angle(&self, pointer: Pos2) -> f32 {
        let Gizmo { lens, origin, axes, center, .. } = self.gizmo;
        let clockwise = (pointer - center).angle() - (self.start - center).angle();
        clockwise * (origin - lens.position).dot(axes[self.handle]).signum()
    }

    /// A turn about the handle's axis, within a parent that `back` undoes.
    fn turn(&self, angle: f32, back: Affine3A) -> Option<Quat> {
        let axis = back.transform_vector3(self.gizmo.axes[self.handle]).try_normalize()?;
        Some(Quat::from_axis_angle(axis, angle * back.matrix3.determinant().signum()))
    }

    fn factor(&self, pointer: Pos2) -> f32 {
        let (moved, out) = (pointer - self.start, self.start - self.gizmo.center);
        match self.handle {
            MIDDLE => ((moved.x - moved.y) / SIZE).exp2(),
            _ => 1.0 + moved.dot(out) / out.length_sq().max(1.0),
        }
    }
}

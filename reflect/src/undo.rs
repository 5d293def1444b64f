use std::collections::VecDeque;

use crate::edit::Editor;
use crate::{Action, Edit, Error, Patch, Reflect, Registry};

/// The history of the patches applied to one value.
///
/// ```
/// use jogak_reflect::{Patch, Path, UndoStack};
///
/// let (mut volume, mut history) = (0.5f32, UndoStack::default());
/// history.apply("Drag volume", &Patch::new().set(Path::ROOT, 0.6), &mut volume)?;
/// history.amend(&Patch::new().set(Path::ROOT, 0.7), &mut volume)?;
/// assert_eq!(history.next_undo(), Some("Drag volume"));
/// history.undo(&mut volume)?;
/// assert_eq!(volume, 0.5);
/// history.redo(&mut volume)?;
/// assert_eq!(volume, 0.7);
/// # Ok::<(), jogak_reflect::Error>(())
/// ```
pub struct UndoStack {
    /// How many steps are kept; the oldest go first. 1,000 by default.
    pub limit: usize,
    /// Where the types of boxed trait objects are looked up; by default [`Registry::global`].
    pub registry: Option<Registry>,
    done: VecDeque<Step>,
    undone: Vec<Step>,
}

struct Step {
    label: String,
    /// Amendments go in front.
    inverse: VecDeque<Edit>,
}

impl Default for UndoStack {
    fn default() -> Self {
        Self { limit: 1000, registry: None, done: VecDeque::new(), undone: Vec::new() }
    }
}

impl UndoStack {
    /// Applies a patch as a new step, and forgets what could be redone.
    pub fn apply(
        &mut self,
        label: &str,
        patch: &Patch,
        target: &mut dyn Reflect,
    ) -> Result<(), Error> {
        let inverse = run(&self.registry, &patch.edits, target)?;
        self.undone.clear();
        self.done.push_back(Step { label: label.into(), inverse });
        self.done.drain(..self.done.len().saturating_sub(self.limit));
        Ok(())
    }

    /// Applies a patch as part of the last step, so that a whole drag is undone at once.
    /// After an undo, or with no step yet, it starts a step without a label.
    pub fn amend(&mut self, patch: &Patch, target: &mut dyn Reflect) -> Result<(), Error> {
        if self.done.is_empty() || !self.undone.is_empty() {
            return self.apply("", patch, target);
        }
        let newer = run(&self.registry, &patch.edits, target)?;
        let older = &mut self.done.back_mut().expect("it is not empty").inverse;
        // A drag sets the same places again and again, and only their first values matter.
        let is_set = |edit: &Edit| matches!(edit.action, Action::Set(_));
        let repeats = |(a, b): (&Edit, &Edit)| a.path == b.path && is_set(a) && is_set(b);
        if newer.len() > older.len() || !newer.iter().zip(&*older).all(repeats) {
            newer.into_iter().rev().for_each(|edit| older.push_front(edit));
        }
        Ok(())
    }

    /// Takes back the last step. Returns false if there is none.
    pub fn undo(&mut self, target: &mut dyn Reflect) -> Result<bool, Error> {
        let Some(step) = self.done.back_mut() else { return Ok(false) };
        let inverse = run(&self.registry, step.inverse.make_contiguous(), target)?;
        self.undone.extend(self.done.pop_back().map(|step| Step { inverse, ..step }));
        Ok(true)
    }

    /// Makes the last undone step again. Returns false if there is none.
    pub fn redo(&mut self, target: &mut dyn Reflect) -> Result<bool, Error> {
        let Some(step) = self.undone.last_mut() else { return Ok(false) };
        let inverse = run(&self.registry, step.inverse.make_contiguous(), target)?;
        self.done.extend(self.undone.pop().map(|step| Step { inverse, ..step }));
        Ok(true)
    }

    /// The label of the step that [`UndoStack::undo`] would take back.
    pub fn next_undo(&self) -> Option<&str> {
        self.done.back().map(|step| &*step.label)
    }

    /// The label of the step that [`UndoStack::redo`] would make again.
    pub fn next_redo(&self) -> Option<&str> {
        self.undone.last().map(|step| &*step.label)
    }

    /// Forgets every step.
    pub fn clear(&mut self) {
        self.done.clear();
        self.undone.clear();
    }
}

fn run(
    registry: &Option<Registry>,
    edits: &[Edit],
    target: &mut dyn Reflect,
) -> Result<VecDeque<Edit>, Error> {
    Editor::new(registry.as_ref()).apply(edits, target).map(|inverse| inverse.edits.into())
}

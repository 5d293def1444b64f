//! Applying a patch, and recording its inverse.

use crate::build::boxed;
use crate::path::{absent, field_index, has_no_parts, index, key};
use crate::view::{AnyList, AnyMap, FieldsMut, ViewMut, run_hooks, swap, view_mut};
use crate::{
    Action, Converter, Edit, Error, ErrorKind, Held, Patch, Path, Range, Reflect, ReflectExt,
    Registry, Shape, Type, Value, View,
};

pub(crate) struct Editor<'a> {
    converter: Converter<'a>,
    /// Of the edit in hand.
    stored: bool,
    /// The steps taken so far.
    at: Vec<Value>,
    /// The inverse, backwards.
    undo: Vec<Edit>,
    /// Structs whose setters were bypassed, outermost first. Their skipped fields may be out of
    /// step, so their `after_load` hooks run once the patch has moved on from them.
    stale: Vec<Vec<Value>>,
    /// Whether the last of `undo` restores a whole dynamic value, and so all edits within it.
    ends_with_whole: bool,
}

/// What is left to do of one edit.
#[derive(Clone, Copy)]
struct Job<'a> {
    steps: &'a [Value],
    task: Task<'a>,
    /// Of the innermost field passed that has one.
    range: Option<Range>,
}

#[derive(Clone, Copy)]
enum Task<'a> {
    Set(&'a Value),
    Insert(&'a Value),
    Remove,
    RunHooks,
}

impl<'a> Editor<'a> {
    pub(crate) fn new(registry: Option<&'a Registry>) -> Self {
        let converter = Converter { registry, ..Converter::default() };
        let (at, undo, stale) = Default::default();
        Self { converter, stored: false, at, undo, stale, ends_with_whole: false }
    }

    pub(crate) fn apply(mut self, edits: &[Edit], root: &mut dyn Reflect) -> Result<Patch, Error> {
        let applied = self.edits(edits, root);
        let mut edits = std::mem::take(&mut self.undo);
        edits.reverse();
        if applied.is_err() {
            // This puts back values that were just taken out, and the first error is the one to tell.
            let _ = self.edits(&edits, root);
        }
        applied.map(|()| Patch { edits })
    }

    fn edits(&mut self, edits: &[Edit], root: &mut dyn Reflect) -> Result<(), Error> {
        for edit in edits {
            self.refresh(root, &edit.path.0);
            self.edit(edit, root)?;
        }
        self.refresh(root, &[]);
        Ok(())
    }

    fn edit(&mut self, edit: &Edit, root: &mut dyn Reflect) -> Result<(), Error> {
        let task = match &edit.action {
            Action::Set(value) => Task::Set(value),
            Action::Insert(value) => Task::Insert(value),
            Action::Remove => Task::Remove,
        };
        (self.stored, self.converter.check_ranges) = (edit.stored, !edit.stored);
        self.walk(root, Job { steps: &edit.path.0, task, range: None })
    }

    /// Runs the hooks of the stale structs that the next edit does not lead into.
    fn refresh(&mut self, root: &mut dyn Reflect, next: &[Value]) {
        let leads_into = |path: &[Value]| next.len() > path.len() && next.starts_with(path);
        while let Some(path) = self.stale.pop_if(|path| !leads_into(path)) {
            let mut aside = Editor { stored: true, ..Editor::new(self.converter.registry) };
            // A hook has no say here: the state that it would refuse is one that is being restored.
            let _ = aside.walk(root, Job { steps: &path, task: Task::RunHooks, range: None });
        }
    }

    fn record(&mut self, step: Option<&Value>, action: Action) {
        if !self.is_restored_already(self.at.len() + usize::from(step.is_some())) {
            let path = Path(self.at.iter().chain(step).cloned().collect());
            self.undo.push(Edit { path, action, stored: true });
            self.ends_with_whole = false;
        }
    }

    /// Whether the inverse covers a place that is this many steps down the present way.
    fn is_restored_already(&self, steps: usize) -> bool {
        let whole = self.undo.last().filter(|_| self.ends_with_whole);
        whole.is_some_and(|it| it.path.0.len() < steps && self.at.starts_with(&it.path.0))
    }

    fn down(
        &mut self,
        step: &Value,
        work: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.at.push(step.clone());
        let result = work(self);
        self.at.pop();
        result.map_err(|error| error.inside(step.clone()))
    }

    fn walk(&mut self, target: &mut dyn Reflect, job: Job) -> Result<(), Error> {
        let ty = (*target).reflect_type();
        let Some((step, steps)) = job.steps.split_first() else {
            return match job.task {
                Task::Set(value) => self.set(target, value, job),
                Task::RunHooks => self.run_hooks(target),
                _ => Err(Error::mismatch("a path that ends in an index or a key", ty)),
            };
        };
        let rest = Job { steps, ..job };
        match view_mut(target) {
            ViewMut::Fields(mut fields) => self.field(&mut fields, step, rest),
            ViewMut::List(list) => self.item(ty, list, step, rest),
            ViewMut::Map(map) => self.entry(ty, map, step, rest),
            ViewMut::Dynamic(value) => self.dynamic(value, job),
            ViewMut::Inner(inner) => self.inner(ty, inner, job),
            ViewMut::Sealed if matches!(ty.shape(), Shape::Scalar(_)) => {
                Err(has_no_parts(ty, step))
            }
            ViewMut::Sealed => self.through_copy(target, job),
        }
    }

    /// An option or object has the same path as its content, so an inverse that replaces the
    /// content has to be wrapped.
    fn inner(&mut self, outer: &Type, inner: &mut dyn Reflect, job: Job) -> Result<(), Error> {
        let mark = self.undo.len();
        let is_kept = matches!(inner.downcast_ref(), Some(Value::Object(..)));
        let result = self.walk(inner, job);
        for edit in self.undo[mark..].iter_mut().filter(|edit| edit.path.0.len() == self.at.len()) {
            let Action::Set(value) = &mut edit.action else { continue };
            let name = (*inner).reflect_type().qualified_name();
            *value = match (outer.shape(), std::mem::take(value)) {
                (Shape::Option(_), value) => Some(value).into(),
                (Shape::Object(_), value) if !is_kept => Value::Object(name.clone(), value.into()),
                (_, value) => value,
            };
        }
        result
    }

    /// Edits a copy of what an adapter stores or a shared `Arc` holds, and puts that in its place.
    fn through_copy(&mut self, target: &mut dyn Reflect, job: Job) -> Result<(), Error> {
        let copy = match (*target).view()? {
            View::Inner(inner) => self.edited_copy(inner, job)?,
            _ => return Err(ErrorKind::Absent.into()),
        };
        let new = boxed((*target).reflect_type(), |slot| slot.wrap(copy))?;
        self.replace(target, new)
    }

    fn edited_copy(&mut self, original: Held, job: Job) -> Result<Box<dyn Reflect>, Error> {
        let mut copy = match original {
            Held::Owned(value) => value,
            Held::Borrowed(value) => {
                let mut plain =
                    Converter { registry: self.converter.registry, ..Converter::default() };
                plain.convert(value.reflect_type(), &value.to_value()?)?
            }
        };
        let mark = self.undo.len();
        let result = self.walk(&mut *copy, job);
        self.undo.truncate(mark);
        self.ends_with_whole = false;
        result.map(|()| copy)
    }

    fn replace(
        &mut self,
        target: &mut dyn Reflect,
        mut new: Box<dyn Reflect>,
    ) -> Result<(), Error> {
        let old = (*target).to_value()?;
        swap(target, &mut *new);
        self.record(None, Action::Set(old));
        Ok(())
    }

    fn make(
        &mut self,
        ty: &'static Type,
        value: &Value,
        job: Job,
    ) -> Result<Box<dyn Reflect>, Error> {
        let made = self.converter.convert(ty, value)?;
        if let Some(range) = job.range.filter(|_| !self.stored) {
            range.check(&(*made).to_value()?)?;
        }
        Ok(made)
    }

    fn set(&mut self, target: &mut dyn Reflect, value: &Value, job: Job) -> Result<(), Error> {
        let ty = (*target).reflect_type();
        let parts: Option<Vec<(Value, &Value)>> = match (ty.shape(), value) {
            (Shape::Struct(record), _) if record.is_vector() => None,
            (Shape::Struct(record), _) if record.is_newtype() && value.as_tuple().is_none() => {
                Some(vec![("0".into(), value)])
            }
            (Shape::Struct(record), Value::List(items)) if record.is_tuple() => {
                Some(items.iter().enumerate().map(|(index, item)| (index.into(), item)).collect())
            }
            (Shape::Struct(_), _) => {
                value.named_fields().map(|all| all.map(|(name, it)| (name.into(), it)).collect())
            }
            _ => None,
        };
        match (view_mut(target), parts, ty.shape()) {
            (ViewMut::Fields(mut fields), Some(parts), _) => {
                parts.iter().try_for_each(|(step, part)| {
                    match self.is_guarded_and_same(&fields, step, part) {
                        true => Ok(()),
                        false => {
                            self.field(&mut fields, step, Job { task: Task::Set(part), ..job })
                        }
                    }
                })
            }
            (ViewMut::Inner(inner), _, Shape::Pointer(_)) => self.walk(inner, job),
            (_, _, Shape::Pointer(_)) => self.through_copy(target, job),
            _ => self.make(ty, value, job).and_then(|new| self.replace(target, new)),
        }
    }

    /// Setting a whole struct leaves alone the read-only fields and setters that it does not change.
    fn is_guarded_and_same(&mut self, fields: &FieldsMut, step: &Value, value: &Value) -> bool {
        let fields = fields.shared();
        let Ok(index) = field_index(fields.record(), step) else { return false };
        let field = &fields.record().fields()[index];
        let mut new = || self.converter.convert(field.ty(), value).and_then(|it| (*it).to_value());
        !self.stored
            && (field.is_read_only() || field.has_setter())
            && new().is_ok_and(|new| (*fields.get(index)).to_value() == Ok(new))
    }

    fn field(&mut self, fields: &mut FieldsMut, step: &Value, job: Job) -> Result<(), Error> {
        let record = fields.shared().record();
        let index = match field_index(record, step) {
            Ok(index) => index,
            Err(error) => return self.unknown_field(fields, step, job).unwrap_or(Err(error)),
        };
        let field = &record.fields()[index];
        let job = Job { range: field.range().or(job.range), ..job };
        let name = field.name().into();
        if self.stored {
            let has_hook = fields.owner().reflect_type().has_after_load()
                || record.bases().iter().any(|(_, base)| base.has_after_load());
            let has_setter = || record.fields().iter().any(|field| field.has_setter());
            if has_hook && has_setter() && !self.stale.contains(&self.at) {
                self.stale.push(self.at.clone());
            }
        } else if field.is_read_only() {
            return Err(Error::from(ErrorKind::ReadOnly).inside(name));
        } else if let Some(setter) = field.setter {
            let before = fields.owner().to_value()?;
            let outcome = self.down(&name, |editor| {
                let copy = editor.edited_copy(fields.shared().get(index), job)?;
                setter(fields.declarer(index), copy)
            });
            for Edit { path, action, stored } in
                crate::diff::to_value(fields.owner(), &before)?.into_iter().rev()
            {
                let path = Path([&self.at[..], &path.0].concat());
                self.undo.push(Edit { path, action, stored });
            }
            self.ends_with_whole = false;
            return outcome;
        }
        self.down(&name, |editor| editor.walk(fields.stored(index), job))
    }

    /// Returns `None` unless the struct keeps unknown fields, and has this one or is to gain it.
    fn unknown_field(
        &mut self,
        fields: &mut FieldsMut,
        step: &Value,
        job: Job,
    ) -> Option<Result<(), Error>> {
        let (kept, name) = (&mut fields.unknown()?.0, step.as_str()?);
        let position = kept.iter().position(|(it, _)| **it == *name);
        let inverse = match (position, job.steps, job.task) {
            (None, [], Task::Insert(value)) => {
                kept.push((name.into(), value.clone()));
                Action::Remove
            }
            (Some(index), [], Task::Remove) => Action::Insert(kept.remove(index).1),
            _ => {
                let value = &mut kept[position?].1;
                return Some(self.down(step, |editor| editor.walk(value, job)));
            }
        };
        self.record(Some(step), inverse);
        Some(Ok(()))
    }

    fn item(
        &mut self,
        ty: &Type,
        list: &mut dyn AnyList,
        step: &Value,
        job: Job,
    ) -> Result<(), Error> {
        let Shape::List(shape) = ty.shape() else { unreachable!() };
        let index = index(step)?;
        self.down(step, |editor| {
            let inverse = match (job.steps, job.task) {
                ([], Task::Insert(_) | Task::Remove) if shape.fixed_len().is_some() => {
                    return Err(Error::mismatch("a list that can change its length", ty));
                }
                ([], Task::Insert(value)) if index <= list.item_count() => {
                    list.insert_item(index, editor.make(shape.item(), value, job)?);
                    Action::Remove
                }
                ([], Task::Remove) => {
                    let old = list.item(index).ok_or(ErrorKind::Absent)?.to_value()?;
                    list.remove_item(index);
                    Action::Insert(old)
                }
                _ => return editor.walk(list.item_mut(index).ok_or(ErrorKind::Absent)?, job),
            };
            editor.record(None, inverse);
            Ok(())
        })
    }

    fn entry(
        &mut self,
        ty: &Type,
        map: &mut dyn AnyMap,
        step: &Value,
        job: Job,
    ) -> Result<(), Error> {
        let Shape::Map(shape) = ty.shape() else { unreachable!() };
        let key = key(ty, step, &mut self.converter)?;
        self.down(step, |editor| {
            let inverse = match (job.steps, job.task, map.lookup(&*key)) {
                ([], Task::Insert(_), Some(_)) => return Err(duplicate_key()),
                ([], Task::Insert(value), None) => {
                    let value = if shape.is_set() { const { &Value::UNIT } } else { value };
                    map.add(key, editor.make(shape.value(), value, job)?);
                    Action::Remove
                }
                ([], Task::Remove, Some(old)) => {
                    let old = old.to_value()?;
                    map.discard(&*key);
                    Action::Insert(old)
                }
                _ => return editor.walk(map.lookup_mut(&*key).ok_or(ErrorKind::Absent)?, job),
            };
            editor.record(None, inverse);
            Ok(())
        })
    }

    /// Takes one step inside a [`Value`].
    fn dynamic(&mut self, whole: &mut Value, job: Job) -> Result<(), Error> {
        let (step, job) = (&job.steps[0], Job { steps: &job.steps[1..], ..job });
        let position = whole.container().position(step);
        // An insertion cannot say where among the keys it goes, so the inverse is the whole value.
        let is_keyed = !matches!(whole.container(), Value::List(_));
        let loses_order = is_keyed && job.steps.is_empty() && matches!(job.task, Task::Remove);
        let is_needed = loses_order && !self.is_restored_already(self.at.len() + 1);
        let before = is_needed.then(|| whole.clone());

        let mut container = whole;
        while let Value::Option(Some(inner)) | Value::Variant(_, inner) | Value::Object(_, inner) =
            container
        {
            container = inner;
        }
        match (job.steps, job.task, position) {
            ([], Task::Insert(_), Some(_)) if is_keyed => {
                return Err(duplicate_key().inside(step.clone()));
            }
            ([], Task::Insert(value), _) => {
                insert_dynamic(container, step, value.clone()).ok_or_else(|| absent(step))?;
                self.record(Some(step), Action::Remove);
            }
            ([], Task::Remove, Some(position)) => {
                let removed = match container {
                    Value::List(items) | Value::Set(items) => items.remove(position),
                    Value::Map(entries) => entries.remove(position).1,
                    Value::Struct(fields) => fields.remove(position).1,
                    _ => unreachable!("it has a position"),
                };
                match before {
                    Some(before) => {
                        self.record(None, Action::Set(before));
                        self.ends_with_whole = true;
                    }
                    None => self.record(Some(step), Action::Insert(removed)),
                }
            }
            _ => {
                let child = match (container, position) {
                    (Value::List(items), Some(position)) => &mut items[position],
                    (Value::Map(entries), Some(position)) => &mut entries[position].1,
                    (Value::Struct(fields), Some(position)) => &mut fields[position].1,
                    _ => return Err(absent(step)),
                };
                return self.down(step, |editor| editor.walk(child, job));
            }
        }
        Ok(())
    }

    /// Runs the hooks for the sake of skipped fields, and takes back what they do to stored ones.
    fn run_hooks(&mut self, target: &mut dyn Reflect) -> Result<(), Error> {
        if let ViewMut::Inner(inner) = view_mut(target) {
            return self.run_hooks(inner);
        }
        let before = (*target).to_value()?;
        let outcome = run_hooks(target);
        crate::diff::to_value(target, &before)?
            .iter()
            .try_for_each(|edit| self.edit(edit, target))?;
        outcome
    }
}

fn duplicate_key() -> Error {
    ErrorKind::Duplicate("this key".into()).into()
}

/// Sorted maps and sets stay sorted.
fn insert_dynamic(container: &mut Value, step: &Value, value: Value) -> Option<()> {
    match container {
        Value::List(items) => {
            items.insert(index(step).ok().filter(|&at| at <= items.len())?, value)
        }
        Value::Set(items) => items.insert(items.partition_point(|it| it < step), step.clone()),
        Value::Map(all) => {
            all.insert(all.partition_point(|it| it.0 < *step), (step.clone(), value))
        }
        Value::Struct(fields) => fields.push((step.as_str()?.into(), value)),
        _ => return None,
    }
    Some(())
}

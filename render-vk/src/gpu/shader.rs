//! SPIR-V shaders.

use std::ffi::{CStr, CString};
use std::sync::{Arc, Weak};

use ash::vk;

use crate::Result;
use crate::error::{ensure, invalid};

/// One stage's SPIR-V. It belongs to no GPU: pipelines are built from it on first use, and are
/// destroyed some time after its last clone is dropped.
#[derive(Clone)]
pub struct Shader(Code);

#[derive(Clone)]
enum Code {
    BuiltIn(&'static [u8]),
    Custom(Arc<[u8]>),
}

/// Says whether a shader is still held, and keeps its [`Shader::id`] from being reused.
pub(crate) struct WeakShader(Option<Weak<[u8]>>);

/// What a pipeline needs to know of a shader.
pub(crate) struct Reflection {
    pub(crate) words: Vec<u32>,
    pub(crate) stage: vk::ShaderStageFlags,
    pub(crate) entry: CString,
    /// Bit `n` is set if binding `n` is declared.
    pub(crate) bindings: u32,
}

impl Shader {
    pub(crate) const fn built_in(spirv: &'static [u8]) -> Self {
        Self(Code::BuiltIn(spirv))
    }

    /// Takes a SPIR-V module, and uses its first entry point. What is not SPIR-V, is cut short, or
    /// uses a descriptor set other than 0 is an error.
    ///
    /// # Safety
    /// Drivers trust shaders. The module must pass `spirv-val`, and wherever it is used it must agree
    /// with the types of what is bound and stay within their bounds.
    pub unsafe fn from_spirv(spirv: &[u8]) -> Result<Self> {
        let shader = Self(Code::Custom(spirv.into()));
        shader.reflect()?;
        Ok(shader)
    }

    fn bytes(&self) -> &[u8] {
        match &self.0 {
            Code::BuiltIn(bytes) => bytes,
            Code::Custom(bytes) => bytes,
        }
    }

    pub(crate) fn id(&self) -> usize {
        self.bytes().as_ptr().addr()
    }

    pub(crate) fn downgrade(&self) -> WeakShader {
        WeakShader(match &self.0 {
            Code::BuiltIn(_) => None,
            Code::Custom(bytes) => Some(Arc::downgrade(bytes)),
        })
    }

    pub(crate) fn reflect(&self) -> Result<Reflection> {
        const OP_ENTRY_POINT: u32 = 15;
        const OP_FUNCTION_END: u32 = 56;
        const OP_DECORATE: u32 = 71;
        const BINDING: u32 = 33;
        const DESCRIPTOR_SET: u32 = 34;

        let words = ash::util::read_spv(&mut std::io::Cursor::new(self.bytes()))
            .map_err(|cause| invalid!("the shader is not SPIR-V: {cause}"))?;
        let (mut rest, mut last) = (words.get(5..).unwrap_or_default(), 0);
        let (mut entry, mut bindings) = (None, 0);
        while let Some(&first) = rest.first() {
            let Some(([_, operands @ ..], after)) = rest.split_at_checked((first >> 16) as usize)
            else {
                break;
            };
            (rest, last) = (after, first & 0xffff);
            match (last, operands) {
                (OP_ENTRY_POINT, [model, _, name @ ..]) => entry = entry.or(Some((*model, name))),
                (OP_DECORATE, &[_, BINDING, binding]) => {
                    ensure!(binding < 32, "the shader uses binding {binding}; the last is 31");
                    bindings |= 1 << binding;
                }
                (OP_DECORATE, &[_, DESCRIPTOR_SET, set]) => {
                    ensure!(set == 0, "the shader uses descriptor set {set}; only 0 is bound");
                }
                _ => {}
            }
        }
        ensure!(rest.is_empty() && last == OP_FUNCTION_END, "the shader's SPIR-V is truncated");
        let (model, name) = entry.ok_or_else(|| invalid!("the shader has no entry point"))?;
        ensure!(model <= 5, "the shader's execution model, {model}, is not supported");
        let entry =
            CStr::from_bytes_until_nul(bytemuck::cast_slice(name)).unwrap_or_default().into();
        // Vulkan's stage bits are in the order of SPIR-V's execution models.
        Ok(Reflection { stage: vk::ShaderStageFlags::from_raw(1 << model), entry, bindings, words })
    }
}

impl WeakShader {
    pub(crate) fn is_dropped(&self) -> bool {
        self.0.as_ref().is_some_and(|weak| weak.strong_count() == 0)
    }
}

impl std::fmt::Debug for Shader {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Shader({} bytes)", self.bytes().len())
    }
}

//! Builds pipelines, layouts and samplers on first use, and keeps the driver's cache in a file.

use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use ash::vk::{self, ShaderStageFlags as Stage};
use hashbrown::HashMap;

use super::binding::Signature;
use super::pipeline::Formats;
use crate::error::ensure;
use crate::gpu::{Device, Garbage, WeakShader};
use crate::{Pipeline, RasterState, Result, Sampler, Shader};

type Built = (vk::Pipeline, vk::PipelineLayout);
type Stages<'a> = [(Stage, Option<&'a Shader>)];

#[derive(Default, PartialEq, Eq, Hash)]
struct Key {
    shaders: [usize; 4],
    signature: Signature,
    streams: (usize, usize),
    state: RasterState,
    formats: Formats,
}

pub(super) struct PipelineCache {
    device: Arc<Device>,
    drivers: vk::PipelineCache,
    file: Option<PathBuf>,
    pipelines: HashMap<Key, (Built, Vec<WeakShader>)>,
    layouts: HashMap<Signature, (vk::DescriptorSetLayout, vk::PipelineLayout)>,
    samplers: HashMap<Sampler, vk::Sampler>,
}

impl PipelineCache {
    pub(super) fn new(device: &Arc<Device>, file: Option<PathBuf>) -> Result<Self> {
        // Drivers reject another device's cache, but not all survive a damaged one.
        let saved = file.as_ref().and_then(|file| fs::read(file).ok()).unwrap_or_default();
        let intact = saved.split_first_chunk().filter(|(sum, data)| **sum == checksum(data));
        let info = vk::PipelineCacheCreateInfo::default().initial_data(intact.map_or(&[], |s| s.1));
        // SAFETY: the data is empty, or is what a driver gave out.
        let drivers = unsafe { device.raw().create_pipeline_cache(&info, None) }?;
        let (pipelines, layouts, samplers) = Default::default();
        Ok(Self { device: device.clone(), drivers, file, pipelines, layouts, samplers })
    }

    pub(super) fn sampler(&mut self, desc: Sampler) -> Result<vk::Sampler> {
        match self.samplers.get(&desc) {
            Some(&sampler) => Ok(sampler),
            None => Ok(*self.samplers.entry(desc).or_insert(desc.create(&self.device)?)),
        }
    }

    pub(super) fn compute(&mut self, shader: &Shader, signature: Signature) -> Result<Built> {
        let key = Key { shaders: [shader.id(), 0, 0, 0], signature, ..Key::default() };
        self.get(key, &[(Stage::COMPUTE, Some(shader))], |device, cache, layout, stages| {
            let info = vk::ComputePipelineCreateInfo::default().layout(layout).stage(stages[0]);
            // SAFETY: the stage is a compute shader whose bindings are all in the layout.
            let made = unsafe { device.raw().create_compute_pipelines(cache, &[info], None) };
            Ok(made.map_err(|(_, error)| error)?[0])
        })
    }

    pub(super) fn graphics(
        &mut self,
        desc: &Pipeline,
        formats: Formats,
        signature: Signature,
    ) -> Result<Built> {
        let stages = [
            (Stage::FRAGMENT, desc.fragment),
            (Stage::VERTEX, Some(desc.vertex)),
            (Stage::TESSELLATION_CONTROL, desc.tessellation.map(|stages| stages[0])),
            (Stage::TESSELLATION_EVALUATION, desc.tessellation.map(|stages| stages[1])),
        ];
        let key = Key {
            shaders: stages.map(|(_, shader)| shader.map_or(0, Shader::id)),
            signature,
            streams: (desc.streams.as_ptr().addr(), desc.streams.len()),
            state: desc.state,
            formats,
        };
        self.get(key, &stages, |device, cache, layout, stages| {
            let able =
                desc.tessellation.is_none() || device.features.tessellation_shader == vk::TRUE;
            ensure!(able, "this GPU has no tessellation");
            let made = desc.describe(formats, |info| {
                let info = info.layout(layout).stages(stages);
                // SAFETY: the stages are of the right kinds, and their bindings are in the layout.
                unsafe { device.raw().create_graphics_pipelines(cache, &[info], None) }
            });
            Ok(made.map_err(|(_, error)| error)?[0])
        })
    }

    fn get(
        &mut self,
        key: Key,
        stages: &Stages,
        create: impl FnOnce(
            &Device,
            vk::PipelineCache,
            vk::PipelineLayout,
            &[vk::PipelineShaderStageCreateInfo],
        ) -> Result<vk::Pipeline>,
    ) -> Result<Built> {
        if let Some((built, _)) = self.pipelines.get(&key) {
            return Ok(*built);
        }
        // A shader that is replaced again and again would otherwise leave its pipelines behind.
        let orphans =
            self.pipelines.extract_if(|_, (_, used)| used.iter().any(WeakShader::is_dropped));
        self.device.retire(orphans.map(|(_, (built, _))| Garbage::Pipeline(built.0)));

        let bound = key.signature.kinds().fold(0, |mask, (index, _)| mask | 1 << index);
        let mut codes = Vec::new();
        for &(stage, shader) in stages {
            let Some(code) = shader.map(Shader::reflect).transpose()? else { continue };
            ensure!(
                code.stage == stage,
                "a {:?} shader was given as the {stage:?} stage",
                code.stage
            );
            let unbound = (code.bindings & !bound).trailing_zeros();
            ensure!(
                unbound == 32,
                "the {stage:?} shader uses binding {unbound}, which is not bound"
            );
            codes.push(code);
        }
        let layout = self.layout(key.signature)?;
        let device = self.device.raw();
        let mut infos = Vec::new();
        let pipeline = codes
            .iter()
            .try_for_each(|code| {
                let info = vk::ShaderModuleCreateInfo::default().code(&code.words);
                // SAFETY: built-in shaders are valid, and `Shader::from_spirv` asks that others are.
                let module = unsafe { device.create_shader_module(&info, None) }?;
                let stage = vk::PipelineShaderStageCreateInfo::default().stage(code.stage);
                infos.push(stage.module(module).name(&code.entry));
                Ok(())
            })
            .and_then(|()| create(&self.device, self.drivers, layout, &infos));
        for info in infos {
            // SAFETY: a pipeline does not need its modules once it is made.
            unsafe { device.destroy_shader_module(info.module, None) };
        }
        let built = (pipeline?, layout);
        let used = stages.iter().filter_map(|stage| stage.1).map(Shader::downgrade).collect();
        self.pipelines.insert(key, (built, used));
        Ok(built)
    }

    fn layout(&mut self, signature: Signature) -> Result<vk::PipelineLayout> {
        if let Some(&(_, layout)) = self.layouts.get(&signature) {
            return Ok(layout);
        }
        let one =
            vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(Stage::ALL);
        let bindings: Vec<_> = signature
            .kinds()
            .map(|(index, kind)| one.binding(index).descriptor_type(kind))
            .collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default()
            .flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR)
            .bindings(&bindings);
        let device = self.device.raw();
        // SAFETY: 32 descriptors and 128 bytes of constants are within every device's limits.
        let (set, layout) = unsafe {
            let sets = [device.create_descriptor_set_layout(&info, None)?];
            let constants =
                [vk::PushConstantRange { stage_flags: Stage::ALL, offset: 0, size: 128 }];
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&sets)
                .push_constant_ranges(&constants);
            let layout = device.create_pipeline_layout(&info, None);
            (sets[0], layout.inspect_err(|_| device.destroy_descriptor_set_layout(sets[0], None))?)
        };
        self.layouts.insert(signature, (set, layout));
        Ok(layout)
    }

    fn save(&self) -> io::Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        // SAFETY: the cache is live.
        let data = unsafe { self.device.raw().get_pipeline_cache_data(self.drivers) };
        let data = data.map_err(io::Error::other)?;
        file.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(file, [&checksum(&data), &data[..]].concat())
    }
}

fn checksum(data: &[u8]) -> [u8; 8] {
    let mut hasher = DefaultHasher::new();
    hasher.write(data);
    hasher.finish().to_le_bytes()
}

impl Drop for PipelineCache {
    fn drop(&mut self) {
        // Without the file, the next start is only slower.
        let _ = self.save();
        let device = self.device.raw();
        // SAFETY: the ring that owns this cache has waited for the queue.
        unsafe {
            self.pipelines.values().for_each(|(built, _)| device.destroy_pipeline(built.0, None));
            for &(set, layout) in self.layouts.values() {
                device.destroy_pipeline_layout(layout, None);
                device.destroy_descriptor_set_layout(set, None);
            }
            self.samplers.values().for_each(|&sampler| device.destroy_sampler(sampler, None));
            device.destroy_pipeline_cache(self.drivers, None);
        }
    }
}

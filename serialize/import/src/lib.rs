#![cfg_attr(feature = "gltf", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "gltf"), doc = "Checked readers for asset formats.")]
#![forbid(unsafe_code)]

#[cfg(feature = "gltf")]
pub mod gltf;
#[cfg(feature = "t3d")]
pub mod t3d;

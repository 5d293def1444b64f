#![cfg_attr(all(feature = "gltf", feature = "t3d"), doc = include_str!("../README.md"))]
#![cfg_attr(
    not(all(feature = "gltf", feature = "t3d")),
    doc = "Checked readers for asset formats."
)]
#![forbid(unsafe_code)]

#[cfg(feature = "gltf")]
pub mod gltf;
#[cfg(feature = "t3d")]
pub mod t3d;

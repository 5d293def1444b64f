//! Draws with validation on, and checks the pictures against geometry, formulas and each other.

mod canvas;
mod color_removal;
mod custom;
mod device;
mod gltf;
mod lighting;
mod materials;
mod particles;
mod shadows;
mod studio;
mod techniques;

// Takes red, green and blue out of a picture. `technique/color_removal.rs` explains how.
#import post

// In turns, from -1/6 to 5/6.
fn hue_of(color: vec3f, chroma: f32) -> f32 {
    let sectors = (color.gbr - color.brg) / max(chroma, 1e-20) + vec3f(0.0, 2.0, 4.0);
    let value = max3(color);
    return select(select(sectors.z, sectors.y, color.g == value), sectors.x, color.r == value) / 6.0;
}

// parameters[0].rgb is how much of each primary is removed.
@fragment
fn remove(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let color = textureLoad(first, min(vec2u(position.xy), textureDimensions(first) - 1u), 0);
    let value = max3(color.rgb);
    let chroma = value - min(color.r, min(color.g, color.b));
    let hue = hue_of(color.rgb, chroma);

    // The short way round to each primary, so that magenta lies between blue and red.
    let to_primaries = fract(vec3f(0.0, 1.0, 2.0) / 3.0 - hue + 0.5) - 0.5;
    let weights = max(1.0 - 3.0 * abs(to_primaries), vec3f(0.0)) * (1.0 - parameters[0].rgb);
    let sum = weights.r + weights.g + weights.b;
    let moved = hue + dot(weights, to_primaries) / max(sum, 1e-6);

    let pure = saturate(abs(fract(moved + vec3f(3.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0);
    let shifted = value - chroma * (1.0 - pure);
    return vec4f(mix(vec3f(luminance(color.rgb)), shifted, sum), color.a);
}

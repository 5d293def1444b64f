#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 14) uniform texture2D first;
layout(binding = 16) uniform sampler bilinear;
layout(binding = 17, rgba16f) uniform writeonly image2D result;
layout(binding = 18) uniform Parameters { vec4 parameters[16]; };

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(texel, imageSize(result)))) {
        vec2 uv = (vec2(texel) + 0.5) / vec2(imageSize(result));
        imageStore(result, texel, textureLod(sampler2D(first, bilinear), uv, 0.0) * parameters[0]);
    }
}

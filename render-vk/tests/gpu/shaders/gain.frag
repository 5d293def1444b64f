#version 450
#extension GL_EXT_samplerless_texture_functions : require
layout(binding = 14) uniform texture2D first;
layout(binding = 18) uniform Parameters { vec4 parameters[16]; };
layout(location = 0) out vec4 color;

void main() {
    color = texelFetch(first, ivec2(gl_FragCoord.xy), 0) * parameters[0];
}

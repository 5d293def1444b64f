#version 450
// Glows with parameters[1], and takes no light.
layout(binding = 25) uniform Parameters { vec4 parameters[16]; };

layout(location = 0) in vec4 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec4 uvs;
layout(location = 4) in vec4 color;

layout(location = 0) out vec4 out_normal;
layout(location = 1) out vec4 out_base_color;
layout(location = 2) out vec4 out_material;
layout(location = 3) out vec4 out_emission;

void main() {
    out_normal = vec4(normalize(normal) * 0.5 + 0.5, 0.0);
    out_base_color = vec4(0.0);
    out_material = vec4(0.0, 1.0, 1.0, position.w);
    out_emission = parameters[1] * color;
}

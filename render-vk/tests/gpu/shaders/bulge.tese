#version 450
// Raises the middle of the UV square by parameters[0].x.
layout(triangles, equal_spacing, cw) in;

layout(push_constant) uniform Constants { mat4 clip_from_world; };
layout(binding = 25) uniform Parameters { vec4 parameters[16]; };

struct Corner { vec4 position; vec3 normal; vec4 tangent; vec4 uvs; vec4 color; };
layout(location = 0) in Corner corner[];

layout(location = 0) out vec4 position;
layout(location = 1) out vec3 normal;
layout(location = 2) out vec4 tangent;
layout(location = 3) out vec4 uvs;
layout(location = 4) out vec4 color;

#define MIX(field) (corner[0].field * gl_TessCoord.x + corner[1].field * gl_TessCoord.y + corner[2].field * gl_TessCoord.z)

void main() {
    normal = MIX(normal);
    tangent = MIX(tangent);
    uvs = MIX(uvs);
    color = MIX(color);
    vec2 rise = sin(3.14159265 * uvs.xy);
    position = MIX(position) + vec4(normal * parameters[0].x * rise.x * rise.y, 0.0);
    gl_Position = clip_from_world * vec4(position.xyz, 1.0);
}

#version 450
layout(vertices = 3) out;

layout(location = 0) in vec4 position[];
layout(location = 1) in vec3 normal[];
layout(location = 2) in vec4 tangent[];
layout(location = 3) in vec4 uvs[];
layout(location = 4) in vec4 color[];

struct Corner { vec4 position; vec3 normal; vec4 tangent; vec4 uvs; vec4 color; };
layout(location = 0) out Corner corner[];

void main() {
    const int i = gl_InvocationID;
    corner[gl_InvocationID] = Corner(position[i], normal[i], tangent[i], uvs[i], color[i]);
    gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 12.0;
}

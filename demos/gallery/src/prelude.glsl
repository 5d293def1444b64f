// What comes before every shader of the gallery. The scene's parameters and textures follow it.
#extension GL_GOOGLE_cpp_style_line_directive : require
#extension GL_EXT_samplerless_texture_functions : require

const float PI = 3.14159265;

layout(binding = 0) uniform Draw {
    mat4 clip_from_world; // Depth runs from 0, near, to 1, far. Y points down the picture.
    mat4 world_from_model;
    vec4 color;           // The object's.
    vec4 data;            // The pass's.
    vec3 eye;
    float time;           // In seconds.
    vec2 size;            // Of the pass's region, in pixels.
} draw;

// What each stage hands to the next. `extra` is for your own use.
struct Point { vec3 position; vec3 normal; vec2 uv; vec4 extra; };

layout(binding = 2) readonly buffer Vertices { vec4 model_vertices[]; };
layout(binding = 3) readonly buffer Indices { uint model_indices[]; };
layout(binding = 4) uniform sampler repeating;

// A corner of one of the model's triangles, in the world. Each triangle has three in a row.
Point corner(int index) {
    uint at = 2 * model_indices[clamp(index, 0, model_indices.length() - 1)];
    vec4 a = model_vertices[at], b = model_vertices[at + 1];
    vec3 position = (draw.world_from_model * vec4(a.xyz, 1.0)).xyz;
    return Point(position, mat3(draw.world_from_model) * b.xyz, vec2(a.w, b.w), vec4(0.0));
}

#define lookup(image, uv) texture(sampler2D(image, repeating), uv)

#if defined(VERTEX)
layout(location = 0) out Point outgoing;
#elif defined(CONTROL)
layout(vertices = 3) out;
layout(location = 0) in Point incoming[];
layout(location = 0) out Point outgoing[];
#elif defined(EVALUATION)
layout(triangles) in;
layout(location = 0) in Point incoming[];
layout(location = 0) out Point outgoing;
#elif defined(FRAGMENT)
layout(location = 0) in Point incoming;
layout(location = 0) out vec4 pixel; // Linear, with its alpha multiplied in.
#elif defined(DEPTH)
layout(location = 0) in Point incoming;
#endif

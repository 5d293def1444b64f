// Fractional spacing slides new vertices in, where equal spacing would make them pop.
layout(fractional_odd_spacing, cw) in;

#define BLEND(field) (incoming[0].field * gl_TessCoord.x + incoming[1].field * gl_TessCoord.y + incoming[2].field * gl_TessCoord.z)

float height_at(vec2 uv) {
    return (lookup(height_map, clamp(uv, 0.002, 0.998)).r - 0.5) * height;
}

void main() {
    // `precise` forbids the shortcuts by which two patches could round a shared vertex differently.
    precise vec3 position = BLEND(position);
    precise vec2 uv = BLEND(uv);
    position.y += height_at(uv);

    const vec2 STEP = vec2(1.0 / 128.0, 0.0); // A quarter of a metre.
    vec2 fall = vec2(height_at(uv - STEP.xy) - height_at(uv + STEP.xy), height_at(uv - STEP.yx) - height_at(uv + STEP.yx));
    outgoing = Point(position, vec3(fall.x, 0.5, fall.y), uv, BLEND(extra));
    gl_Position = draw.clip_from_world * vec4(position, 1.0);
}

// Shows both halves, and under each the pixels around `lens`, magnified.
void main() {
    vec2 at = gl_FragCoord.xy;
    float half_width = round(draw.size.x / 2.0);
    float left = at.x < half_width ? 0.0 : half_width;
    vec2 focus = draw.size / 2.0 + lens * vec2(1.0, -1.0) * draw.size.y / 2.0;
    focus = floor(vec2(mod(focus.x, half_width) + left, focus.y));

    vec2 from_middle = at - vec2(left + half_width / 2.0, draw.size.y * 0.72);
    vec2 beyond = abs(from_middle) - vec2(half_width * 0.42, draw.size.y * 0.19);
    float outside = max(beyond.x, beyond.y);
    vec2 source = outside < 0.0 ? focus + from_middle / zoom : at;
    pixel = texelFetch(halves, ivec2(clamp(source, vec2(0.0), draw.size - 1.0)), 0);
    if (abs(outside) < 1.0 || abs(at.x - half_width) < 1.0) {
        pixel = vec4(0.8, 0.8, 0.8, 1.0);
    }
}

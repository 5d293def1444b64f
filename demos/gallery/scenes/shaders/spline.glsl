// The cubic from `a` to `b` that leaves with velocity `u` and arrives with `v`.
vec2 hermite(vec2 a, vec2 u, vec2 b, vec2 v, float t) {
    float s = 1.0 - t;
    return s * s * ((1.0 + 2.0 * t) * a + t * u) + t * t * ((1.0 + 2.0 * s) * b - s * v);
}

// From `b` to `c`, with tangents from their neighbours.
vec2 catmull_rom(vec2 a, vec2 b, vec2 c, vec2 d, float t) {
    float share = 0.5 * (1.0 - tension);
    return hermite(b, share * (c - a), c, share * (d - b), t);
}

// Segments 0 and 1 are the Hermite spline's, and 2 to 6 the other's.
vec2 spline(int segment, float t) {
    if (segment < 2) {
        vec2 points[] = {h0, h1, h2}, handles[] = {t0, t1, t2};
        int i = segment;
        return hermite(points[i], 3.0 * handles[i], points[i + 1], 3.0 * handles[i + 1], t);
    }
    // Each end stands in for its own missing neighbour.
    vec2 points[] = {c0, c0, c1, c2, c3, c4, c5, c5};
    int i = min(segment - 2, 4);
    return catmull_rom(points[i], points[i + 1], points[i + 2], points[i + 3], t);
}

// One of the six corners of a square's two triangles, from 0 to 1.
vec2 square_corner(int index) {
    vec2 corners[] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    return corners[index % 6];
}

vec4 on_screen(vec2 point) {
    return vec4(point.x * draw.size.y / draw.size.x, -point.y, 0.0, 1.0);
}

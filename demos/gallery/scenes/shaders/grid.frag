// Graph paper, with ten squares to a unit.
void main() {
    vec2 squares = (incoming.uv - 0.5) * draw.size / draw.size.y * 20.0;
    vec2 pixels = abs(squares - round(squares)) / fwidth(squares);
    pixel = vec4(0.012, 0.016, 0.024, 0.0) * clamp(1.5 - min(pixels.x, pixels.y), 0.0, 1.0);
}

void main() {
    pixel = incoming.extra * step(length(incoming.uv), 1.0);
}

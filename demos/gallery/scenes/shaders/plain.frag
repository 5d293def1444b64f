void main() {
    pixel = incoming.extra;
}

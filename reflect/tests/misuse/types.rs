use jogak_reflect::Reflect;

struct Socket;

#[derive(Reflect)]
struct Client {
    socket: Socket,
}

#[derive(Reflect)]
struct HalfOpen(#[reflect(range = 0.0..1.0)] f32);

fn main() {}

fn main() {
    tracedrop_worker::run();
}

fn main() {
    mdaccept::build::discover();
}

//! What the lessons show equals what the engine gives, and what they say of it is true.

mod gpus;
mod hashes;
mod signatures;
mod trees;

fn texts() -> [String; 8] {
    ["", "a", "a ", "grün", "木🌳", "\0", "z", &"long".repeat(2500)].map(String::from)
}

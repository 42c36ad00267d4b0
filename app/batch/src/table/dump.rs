//! The JSON that OpenZeppelin's `StandardMerkleTree.load` reads.

use std::io::{self, Write};

use hashgrove::{Engine, Prover};
use serde_json::json;

use super::Types;
use crate::text_in_order::write_in_order;

/// Writes the tree of a `prover` that holds all its leaves, which are rows of these `types`.
pub fn write_dump(engine: &Engine, prover: &Prover, types: &Types, mut sink: impl Write) -> io::Result<()> {
    let nodes = prover.heap().expect("only a heap has types");
    let separator = |at| if at == 0 { "\n" } else { ",\n" };
    write!(sink, r#"{{"format":"standard-v1","leafEncoding":{},"tree":["#, json!(types.names()))?;
    write_in_order(engine, nodes.len(), &mut sink, |at| {
        format!("{}\"0x{}\"", separator(at), hex::encode(nodes[at]))
    })?;
    sink.write_all(b"\n],\"values\":[")?;
    write_in_order(engine, prover.tree().size as usize, &mut sink, |at| {
        let place = prover.place_in_heap(at as u64).expect("every leaf has one");
        let value = types.decode(prover.leaf(at as u64).expect("every leaf is held"));
        format!(r#"{}{{"value":{value},"treeIndex":{}}}"#, separator(at), place)
    })?;
    sink.write_all(b"\n]}\n")
}

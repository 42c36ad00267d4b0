// The hashes of XMSS (RFC 8391 sections 2.5 to 4.1). Each call has a key and masks of its own, made from its address.

const SECRET_STEPS = 0u;

// What a hash is for.
const CHAIN_STEP = 0u;
const PARENT = 1u;
const PRF = 3u;
const SECRET = 4u;
// An address's type.
const IN_CHAIN = 0u;
const IN_L_TREE = 1u;
const IN_TREE = 2u;

const ADDRESS_BYTES = 32u;
// Where a purpose and a seed fill a block, the host gives the state after it in place of the seed.
const SKIPPED_BYTES = KEY_FILLS_BLOCK * (PREFIX_BYTES + NODE_BYTES);
const SEED_BYTES = PREFIX_BYTES + NODE_BYTES - SKIPPED_BYTES;

struct Suite {
    row: Row,
    tree: vec3u,
    prf_key: Node,
}

fn suite_of(row: Row) -> Suite {
    return Suite(row, vec3(row_word(row, 0), row_word(row, 1), row_word(row, 2)), row_node(row, PRF_KEY_AT));
}

// An address's type, and the three words after it.
alias Place = vec4u;

fn put_address(message: ptr<function, Message>, byte: u32, suite: Suite, place: Place, key_or_mask: u32) {
    let words = array(suite.tree.x, suite.tree.y, suite.tree.z, place.x, place.y, place.z, place.w, key_or_mask);
    #for i in 0..8
        message[byte / 4 + i] = words[i];
    #endfor
}

// `rest` holds `bytes`, from SEED_BYTES on.
fn under_seed(purpose: u32, key: Node, rest: Message, bytes: u32) -> Node {
    #if KEY_FILLS_BLOCK
    return finish(resume(key), SKIPPED_BYTES, rest, bytes);
    #else
    var message = rest;
    message[PREFIX_BYTES / 4 - 1] = purpose;
    put(&message, PREFIX_BYTES, key);
    return finish(new_hash(), 0, message, SEED_BYTES + bytes);
    #endif
}

// Algorithms 2 and 7, on `first` alone or on both `inputs`.
fn masked_hash(suite: Suite, purpose: u32, place: Place, inputs: u32, first: Node, second: Node) -> Node {
    // With a PRF each, these become the key and the masked inputs.
    var parts = array(Node(), first, second);
    for (var which = 0u; which <= inputs; which++) {
        var address = Message();
        put_address(&address, SEED_BYTES, suite, place, which);
        let drawn = under_seed(PRF, suite.prf_key, address, ADDRESS_BYTES);
        #for part in 0..3
            #for i in 0..NODE_WORDS
                parts[part][i] ^= select(0, drawn[i], which == part);
            #endfor
        #endfor
    }
    var message = Message();
    message[PREFIX_BYTES / 4 - 1] = purpose;
    #for part in 0..3
        put(&message, PREFIX_BYTES + part * NODE_BYTES, parts[part]);
    #endfor
    return finish(new_hash(), 0, message, PREFIX_BYTES + (1 + inputs) * NODE_BYTES);
}

// SP 800-208 section 7.2.1.
fn chain_start(suite: Suite, leaf: u32, chain: u32) -> Node {
    var rest = Message();
    put(&rest, SEED_BYTES, row_node(suite.row, PUBLIC_SEED_AT));
    put_address(&rest, SEED_BYTES + NODE_BYTES, suite, Place(IN_CHAIN, leaf, chain, 0), 0);
    return under_seed(SECRET, row_node(suite.row, SECRET_AT), rest, NODE_BYTES + ADDRESS_BYTES);
}

fn chain_step(chain: Chain, position: u32, value: Node) -> Node {
    return masked_hash(chain.suite, CHAIN_STEP, Place(IN_CHAIN, chain.leaf, chain.number, position), 1, value, Node());
}

// Algorithm 8: through an L-tree, in which an odd node moves up.
fn suite_leaf(suite: Suite, index: u32, first: u32, chains: u32, height: u32) -> Node {
    var level = 0u;
    for (var count = chains; count > 1; count -= count / 2) {
        for (var i = 0u; i < count / 2; i++) {
            let left = reorder(ends[first + 2 * i]);
            let right = reorder(ends[first + 2 * i + 1]);
            ends[first + i] = reorder(masked_hash(suite, PARENT, Place(IN_L_TREE, index, level, i), 2, left, right));
        }
        if count % 2 == 1 {
            ends[first + count / 2] = ends[first + count - 1];
        }
        level++;
    }
    return reorder(ends[first]);
}

// Its address has the level of the children.
fn suite_node(suite: Suite, level: u32, index: u32, left: Node, right: Node, height: u32) -> Node {
    return masked_hash(suite, PARENT, Place(IN_TREE, 0, level - 1, index), 2, left, right);
}

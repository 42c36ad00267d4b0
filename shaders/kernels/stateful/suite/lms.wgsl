// The hashes of LMS (RFC 8554 sections 4 and 5). Each starts with I, a number and two bytes of purpose.

// Appendix A makes a secret by hashing the seed as step 0xff, so one place in the code does both.
const SECRET_STEPS = 1u;

const ONE_TIME_KEY = 0x8080u;
const LEAF = 0x8282u;
const INNER_NODE = 0x8383u;
const HEAD_BYTES = 22u;

struct Suite {
    row: Row,
    identifier: vec4u,
}

fn suite_of(row: Row) -> Suite {
    return Suite(row, vec4(row_word(row, 0), row_word(row, 1), row_word(row, 2), row_word(row, 3)));
}

fn start_message(suite: Suite, number: u32, purpose: u32) -> Message {
    var message = Message();
    #for i in 0..4
        message[i] = suite.identifier[i];
    #endfor
    message[4] = number;
    message[5] = purpose << 16;
    return message;
}

fn chain_start(suite: Suite, leaf: u32, chain: u32) -> Node { return row_node(suite.row, SECRET_AT); }

fn chain_step(chain: Chain, position: u32, value: Node) -> Node {
    var message = start_message(chain.suite, chain.leaf, chain.number);
    message[5] |= ((position - SECRET_STEPS) % 256) << 8;
    put(&message, HEAD_BYTES + 1, value);
    return finish(new_hash(), 0, message, HEAD_BYTES + 1 + NODE_BYTES);
}

// After the head, every word of the ends straddles two of the message.
fn one_time_key(suite: Suite, leaf: u32, first_end: u32, words: u32) -> Node {
    let bytes = HEAD_BYTES + 4 * words;
    let head = start_message(suite, leaf, ONE_TIME_KEY);
    var hash = new_hash();
    var previous = ONE_TIME_KEY;
    var first = 0u;
    for (var left = blocks_for(bytes); left > 0; left--) {
        var block: Block;
        #for i in 0..BLOCK_WORDS
            if i < 5 && first == 0 {
                block[i] = head[i];
            } else {
                let at = first + i - 5;
                let within = min(at, words - 1);
                let end_word = swap_bytes(ends[first_end + within / NODE_WORDS][within % NODE_WORDS]);
                let word = select(select(0, END_MARK, at == words), end_word, at < words);
                block[i] = funnel_right(previous, word, 16);
                previous = word;
            }
        #endfor
        block[BLOCK_WORDS - 1] |= select(0, last_word_for(bytes), left == 1);
        hash = absorb(hash, block);
        first += BLOCK_WORDS;
    }
    return digest(hash);
}

fn suite_leaf(suite: Suite, index: u32, first: u32, chains: u32, height: u32) -> Node {
    var message = start_message(suite, (1u << height) + index, LEAF);
    put(&message, HEAD_BYTES, one_time_key(suite, index, first, chains * NODE_WORDS));
    return finish(new_hash(), 0, message, HEAD_BYTES + NODE_BYTES);
}

fn suite_node(suite: Suite, level: u32, index: u32, left: Node, right: Node, height: u32) -> Node {
    var message = start_message(suite, ((1u << height) >> level) + index, INNER_NODE);
    put(&message, HEAD_BYTES, left);
    put(&message, HEAD_BYTES + NODE_BYTES, right);
    return finish(new_hash(), 0, message, HEAD_BYTES + 2 * NODE_BYTES);
}

// T, for a message that is made a node at a time and cut into a hash's blocks.
//
// The kernel supplies `Source` and source_node(source, index); the suite supplies the rest.
#include "slh_dsa/layout.wgsl"

// T over the first `count` nodes of `source`, which are asked for in order. It has one place that makes a node and
// one that hashes, which keeps the code small.
fn suite_t(suite: Suite, address: Address, count: u32, source: Source) -> Node {
    var buffer: array<u32, BLOCK_WORDS + NODE_WORDS>;
    let head = head_of(suite, address);
    #for i in 0..HEAD_WORDS
        buffer[i] = head[i];
    #endfor
    var filled = HEAD_WORDS;
    var index = 0u;
    var previous = address.step_or_index;
    var hash = tree_hash(suite);

    for (var left = blocks_for(count); left > 0; left--) {
        for (; filled < BLOCK_WORDS; filled += NODE_WORDS) {
            var node = Node();
            node[0] = select(0, END_MARK, index == count);
            if index < count {
                node = source_node(source, index);
            }
            index++;
            #for i in 0..NODE_WORDS
                buffer[filled + i] = message_word(previous, node[i]);
                previous = node[i];
            #endfor
        }
        var block: Block;
        #for i in 0..BLOCK_WORDS
            block[i] = buffer[i];
        #endfor
        #for i in 0..NODE_WORDS
            buffer[i] = buffer[BLOCK_WORDS + i];
        #endfor
        filled -= BLOCK_WORDS;
        block[BLOCK_WORDS - 1] |= select(0, last_word_for(count), left == 1);
        hash = absorb(hash, block);
    }
    return digest(hash);
}

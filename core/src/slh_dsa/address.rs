//! Addresses (FIPS 205 sections 4.2 and 11.2), which make each hash call differ from every other.

/// What a hash is for: an address's `type`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    WotsHash = 0,
    WotsPk = 1,
    Tree = 2,
    ForsTree = 3,
    ForsRoots = 4,
    WotsPrf = 5,
    ForsPrf = 6,
}

/// One XMSS tree of the hypertree.
#[derive(Clone, Copy)]
pub struct TreeAddress {
    pub layer: u32,
    pub tree: u64,
}

/// One WOTS+ key of an XMSS tree or, in the bottom layer, the FORS key that it signs.
#[derive(Clone, Copy)]
pub struct KeyAddress {
    pub tree: TreeAddress,
    pub key_pair: u32,
}

/// ADRS: one hash call.
#[derive(Clone, Copy)]
pub struct Address {
    tree: TreeAddress,
    pub purpose: Purpose,
    key_pair: u32,
    chain_or_height: u32,
    step_or_index: u32,
}

impl TreeAddress {
    pub fn key(self, key_pair: u32) -> KeyAddress {
        KeyAddress { tree: self, key_pair }
    }

    pub fn node(self, height: usize, index: u32) -> Address {
        self.key(0).address(Purpose::Tree, height, index)
    }
}

impl KeyAddress {
    pub fn wots_prf(self, chain: usize) -> Address {
        self.address(Purpose::WotsPrf, chain, 0)
    }

    pub fn wots_hash(self, chain: usize, step: u32) -> Address {
        self.address(Purpose::WotsHash, chain, step)
    }

    pub fn wots_pk(self) -> Address {
        self.address(Purpose::WotsPk, 0, 0)
    }

    pub fn fors_prf(self, index: u32) -> Address {
        self.address(Purpose::ForsPrf, 0, index)
    }

    pub fn fors_tree(self, height: usize, index: u32) -> Address {
        self.address(Purpose::ForsTree, height, index)
    }

    pub fn fors_roots(self) -> Address {
        self.address(Purpose::ForsRoots, 0, 0)
    }

    fn address(self, purpose: Purpose, chain_or_height: usize, step_or_index: u32) -> Address {
        let Self { tree, key_pair } = self;
        Address { tree, purpose, key_pair, chain_or_height: chain_or_height as u32, step_or_index }
    }
}

impl Address {
    /// Figure 2: the whole address, as the SHAKE sets hash it.
    #[inline(always)]
    pub fn to_bytes(self) -> [u8; 32] {
        let mut bytes = [0; 32];
        bytes[..4].copy_from_slice(&self.tree.layer.to_be_bytes());
        bytes[8..16].copy_from_slice(&self.tree.tree.to_be_bytes());
        bytes[16..20].copy_from_slice(&(self.purpose as u32).to_be_bytes());
        self.write_last_three_words(&mut bytes[20..]);
        bytes
    }

    /// Figure 18: the compressed address, as the SHA-2 sets hash it.
    #[inline(always)]
    pub fn compressed(self) -> [u8; 22] {
        let mut bytes = [0; 22];
        bytes[0] = self.tree.layer as u8;
        bytes[1..9].copy_from_slice(&self.tree.tree.to_be_bytes());
        bytes[9] = self.purpose as u8;
        self.write_last_three_words(&mut bytes[10..]);
        bytes
    }

    #[inline(always)]
    fn write_last_three_words(self, bytes: &mut [u8]) {
        let words = [self.key_pair, self.chain_or_height, self.step_or_index].map(u32::to_be_bytes);
        bytes.copy_from_slice(words.as_flattened());
    }
}

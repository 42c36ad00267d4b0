//! Which adapters are not ours to take.
//!
//! Schedulers share out NVIDIA's cards by `CUDA_VISIBLE_DEVICES` and the exclusive compute mode. Vulkan and
//! Direct3D heed neither, so a card that CUDA withholds has to be left alone here.

use std::cell::LazyCell;

use hashgrove_shaders::Adapter;

use super::cuda;

pub(super) const HIDDEN: &str = "CUDA_VISIBLE_DEVICES hides it";
pub(super) const EXCLUSIVE: &str = "its compute mode is exclusive, which only CUDA honours";

pub(super) struct Claims {
    /// See [`cuda::visible_cards`]. Listing them starts the driver, so it waits until there is an NVIDIA adapter.
    cards: LazyCell<Vec<(String, bool)>>,
    hides_some: bool,
}

impl Claims {
    pub fn new() -> Self {
        let cards = LazyCell::new(cuda::visible_cards as fn() -> _);
        Self { cards, hides_some: std::env::var_os("CUDA_VISIBLE_DEVICES").is_some() }
    }

    /// Why `adapter` is used only if the user names it.
    pub fn against(&self, adapter: &Adapter) -> Option<&'static str> {
        if !adapter.is_nvidia() {
            return None;
        }
        let is_visible = || {
            self.cards
                .iter()
                .any(|(address, _)| address.eq_ignore_ascii_case(&adapter.info.device_pci_bus_id))
        };
        if self.hides_some && !is_visible() {
            return Some(HIDDEN);
        }
        self.cards
            .iter()
            .any(|(address, is_exclusive)| *is_exclusive && may_be(adapter, address))
            .then_some(EXCLUSIVE)
    }
}

/// Whether `adapter` may be the NVIDIA card at this PCI `address`. Not every API tells an adapter's own.
pub(super) fn may_be(adapter: &Adapter, address: &str) -> bool {
    let own = &adapter.info.device_pci_bus_id;
    adapter.is_nvidia() && (own.is_empty() || own.eq_ignore_ascii_case(address))
}

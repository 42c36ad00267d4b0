//! Which adapters are not ours to take.
//!
//! Schedulers share out NVIDIA's cards by `CUDA_VISIBLE_DEVICES` and the exclusive compute mode. Vulkan and
//! Direct3D heed neither, so a card that CUDA withholds has to be left alone here.

use std::cell::LazyCell;

use hashgrove_cuda::Card;
use hashgrove_shaders::Adapter;

pub(super) const HIDDEN: &str = "CUDA_VISIBLE_DEVICES hides it";
pub(super) const EXCLUSIVE: &str = "its compute mode is exclusive, which only CUDA honours";

pub(super) struct Claims {
    /// Those that CUDA shows. Listing them starts the driver, which only an NVIDIA adapter is worth.
    cards: LazyCell<Vec<Card>>,
    hides_some: bool,
}

impl Claims {
    pub fn new() -> Self {
        let cards = LazyCell::new((|| hashgrove_cuda::cards().unwrap_or_default()) as fn() -> _);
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
                .any(|card| card.pci_address.eq_ignore_ascii_case(&adapter.info.device_pci_bus_id))
        };
        if self.hides_some && !is_visible() {
            return Some(HIDDEN);
        }
        self.cards
            .iter()
            .any(|card| card.is_exclusive && may_be(adapter, &card.pci_address))
            .then_some(EXCLUSIVE)
    }
}

/// Whether `adapter` may be the NVIDIA card at this PCI `address`. Not every API tells an adapter's own.
pub(super) fn may_be(adapter: &Adapter, address: &str) -> bool {
    let own = &adapter.info.device_pci_bus_id;
    adapter.is_nvidia() && (own.is_empty() || own.eq_ignore_ascii_case(address))
}

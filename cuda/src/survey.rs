//! Which cards there are, and whether each has a compiler.

use crate::unusable::OLDEST_DRIVER;
use crate::{Card, Nvrtc, Unusable, Version, driver};

impl Card {
    /// The compiler for this card, if there is one whose code the driver will load.
    pub fn compiler(&self) -> Result<Nvrtc, Unusable> {
        Nvrtc::find(|nvrtc| self.check_suits(nvrtc))
    }

    fn check_suits(&self, nvrtc: &Nvrtc) -> Result<(), Unusable> {
        let (architecture, version) = (self.architecture, nvrtc.version);
        if version.major > self.driver.major {
            Err(Unusable::DriverOlderThanNvrtc { driver: self.driver, nvrtc: version })
        } else if nvrtc.architectures.contains(&architecture) {
            Ok(())
        } else if nvrtc.architectures.iter().all(|&known| architecture < known) {
            Err(Unusable::OldCard { architecture, nvrtc: version })
        } else {
            Err(Unusable::NewCard { architecture, nvrtc: version })
        }
    }
}

/// The driver's version, if it is recent enough. This wakes no card, and so is quick.
pub fn find_driver() -> Result<Version, Unusable> {
    match driver::version() {
        None => Err(Unusable::NoDriver),
        Some(version) if version < OLDEST_DRIVER => Err(Unusable::OldDriver(version)),
        Some(version) => Ok(version),
    }
}

/// Every card, of which there is at least one.
pub fn cards() -> Result<Vec<Card>, Unusable> {
    let cards = driver::cards(find_driver()?)?;
    if cards.is_empty() { Err(Unusable::NoCard) } else { Ok(cards) }
}

//! Verifying the signatures of the stateful schemes.

use std::collections::BTreeMap;

use hashgrove_core::stateful::jobs::Verify;
use hashgrove_core::stateful::{Claim, Climb, Refusal};
use hashgrove_io::invalid_error;

use super::StatefulVerifyingKey;
use crate::{Engine, Error, ErrorKind, Event, Message};

/// A signature of LMS, HSS, XMSS or XMSS^MT to check.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct StatefulVerifyRequest<'a> {
    key: &'a StatefulVerifyingKey,
    message: Message<'a>,
    signature: &'a [u8],
}

/// What must hold for a signature to be valid, or why it cannot be.
pub type Climbs<'a> = Result<Vec<Climb<'a>>, Error>;

impl<'a> StatefulVerifyRequest<'a> {
    /// Checks that `signature` is `key`'s on `message`.
    pub fn new(
        key: &'a StatefulVerifyingKey,
        message: impl Into<Message<'a>>,
        signature: &'a (impl AsRef<[u8]> + ?Sized),
    ) -> Self {
        Self { key, message: message.into(), signature: signature.as_ref() }
    }

    pub(crate) fn read_message(&self) -> Climbs<'a> {
        match Claim::new(&self.key.0, self.signature) {
            Ok(claim) => self.message.hash(claim.message_hasher()).map(|digest| claim.into_climbs(digest)),
            // A message that cannot be read is the graver error.
            Err(refusal) => self.message.check_opens().and(Err(invalid_error(refusal))),
        }
    }
}

impl Engine {
    /// As [`verify`](Self::verify), for the stateful schemes.
    #[must_use = "an invalid signature is reported only in the results"]
    pub fn verify_stateful(&self, requests: &[StatefulVerifyRequest]) -> Vec<Result<(), Error>> {
        if requests.is_empty() {
            return Vec::new();
        }
        let grain = Message::grain(requests.iter().map(|request| &request.message));
        let claims =
            self.dispatcher.workers.map_short(requests.len(), grain, |at| requests[at].read_message());
        let verdicts = self.check_climbs(&claims);
        (self.dispatcher.listener)(Event::Computed { items: requests.len() });
        verdicts
    }

    /// Runs the climbs as one batch for each set. The levels of an HSS signature do not wait for each other.
    pub(super) fn check_climbs(&self, claims: &[Climbs]) -> Vec<Result<(), Error>> {
        let mut by_set: BTreeMap<&str, (Vec<usize>, Vec<&Climb>)> = BTreeMap::new();
        for (owner, climbs) in claims.iter().enumerate() {
            for climb in climbs.iter().flatten() {
                by_set.entry(&climb.set().name).or_default().extend([(owner, climb)]);
            }
        }
        let mut verdicts =
            Vec::from_iter(claims.iter().map(|own| own.as_ref().map(drop).map_err(Error::clone)));
        for (owners, climbs) in by_set.into_values() {
            let roots = self.dispatcher.run_counting(&Verify(climbs[0].set()), &climbs, false);
            for (at, owner) in owners.into_iter().enumerate() {
                let is_unchecked =
                    verdicts[owner].as_ref().is_err_and(|own| own.kind() != ErrorKind::Invalid);
                match &roots {
                    Ok(roots) if roots[at] == climbs[at].root || is_unchecked => {}
                    Ok(_) => verdicts[owner] = Err(invalid_error(Refusal::Mismatch)),
                    Err(fault) => verdicts[owner] = Err(fault.clone()),
                }
            }
        }
        verdicts
    }
}

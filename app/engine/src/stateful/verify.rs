//! Verifying the signatures of the stateful schemes.

use hashgrove_core::job::{Executor, RunOptions};
use hashgrove_core::stateful::jobs::Verify;
use hashgrove_core::stateful::{Claim, Climb, Refusal};
use hashgrove_io::invalid_error;
use hashgrove_runtime::groups::{in_groups, result_for_each};

use super::StatefulVerifyingKey;
use crate::{Engine, Error, Message};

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
            self.runtime.workers().map_short(requests.len(), grain, |at| requests[at].read_message());
        let verdicts = self.check_climbs(&claims);
        self.runtime.report_progress(requests.len());
        verdicts
    }

    /// Runs the climbs as one batch for each set. The levels of an HSS signature do not wait for each other.
    pub(super) fn check_climbs(&self, claims: &[Climbs]) -> Vec<Result<(), Error>> {
        let climbs = claims.iter().flatten().flatten().map(|climb| (climb.set(), climb));
        let checks = in_groups(climbs, |set, climbs| {
            let roots = self.runtime.run_with(&Verify(set), &climbs, RunOptions::INTERMEDIATE);
            let reached = result_for_each(roots, climbs.len()).into_iter().zip(climbs);
            reached.map(|(root, climb)| root.map(|root| root == climb.root)).collect()
        });
        let mut checks = checks.into_iter();
        let verdict = |claim: &Climbs| {
            let count = claim.as_ref().map_err(Error::clone)?.len();
            let own = Vec::from_iter(checks.by_ref().take(count));
            // A level that could not be checked outweighs one that does not match.
            let matches = own.into_iter().collect::<Result<Vec<bool>, Error>>()?;
            if matches.contains(&false) { Err(invalid_error(Refusal::Mismatch)) } else { Ok(()) }
        };
        claims.iter().map(verdict).collect()
    }
}

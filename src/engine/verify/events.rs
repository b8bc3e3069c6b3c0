//! The source for Nostr's events. Each is a BIP-340 signature on its id, which is computed anew.

use super::Input;
use super::pipeline::{Fault, Intake, Severity, Source};
use crate::engine::admission::{Claim, Message, Policy, Statement};
use crate::engine::curve::CurveId;
use crate::engine::format::blocks::{Block, Container, Framing};
use crate::engine::format::filter::HasVerdict;
use crate::engine::format::nostr::{Event, EventError, EventFraming};
use crate::engine::scheme::{Hash, Hasher, Reason};

pub struct Events {
    /// The curve of BIP-340.
    pub curve: CurveId,
    /// Whether the events may have no verdict, since the output gains one.
    pub reserves_verdict: bool,
}

/// An event whose id is true, so that only its signature is left to check.
struct Identified {
    key: [u8; 32],
    id: [u8; 32],
    signature: [u8; 64],
}

impl Source for Events {
    fn framing(&self, _: &Input) -> Box<dyn Framing> {
        Box::new(EventFraming::default())
    }

    fn read(&self, block: &Block, intake: &mut Intake) {
        let mut buffer = Vec::new();
        let is_array = matches!(block.container, Container::Array(_));
        let parse = if is_array { Event::parse_item } else { Event::parse };
        intake.each_frame(block, |frame, intake| {
            let event = parse(frame.text).map_err(fault)?;
            if event.has_verdict && self.reserves_verdict {
                return Err(Fault { severity: Severity::Fatal, ..Fault::new(HasVerdict) });
            }
            intake.label_next(Some(event.written_id()), None);
            match self.identify(&event, intake.policy, &mut buffer) {
                Ok(Identified { key, id, signature }) => {
                    let statement = Statement::new(&signature, Message::Bytes(&id));
                    let claim = &mut Claim::under(self.curve.into(), &key, statement);
                    intake.admit(claim).map_err(Fault::new)?;
                }
                Err(reason) => intake.tries.refuse(reason),
            }
            Ok(())
        });
    }
}

fn fault(error: EventError) -> Fault {
    let further_lines = if let EventError::Json { line, .. } = error { line } else { 0 };
    Fault { further_lines, ..Fault::new(error) }
}

impl Events {
    fn identify(
        &self,
        event: &Event,
        policy: &Policy,
        buffer: &mut Vec<u8>,
    ) -> Result<Identified, Reason> {
        let key = event.key().ok_or(Reason::Key)?;
        if policy.is_stranger(self.curve.into(), &key) {
            return Err(Reason::UntrustedKey);
        }
        buffer.clear();
        event.serialize(buffer);
        let hasher = Hasher::new(Hash::Sha256).chain(buffer);
        buffer.clear();
        hasher.finish_unwiped(buffer);
        let id = event.id().filter(|id| id == &buffer[..]).ok_or(Reason::Id)?;
        Ok(Identified { key, id, signature: event.signature().ok_or(Reason::Signature)? })
    }
}

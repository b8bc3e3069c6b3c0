//! Makes sure that the verifier accepts an honest batch and rejects a plainly bad one. If it did
//! not, its other answers would mean nothing.

use super::subject::indices;
use super::{Audit, AuditError, Ending, Reply, Subject};
use crate::engine::forge::Signers;
use crate::engine::forge::attacks::{ALL_BAD, HONEST, probes};
use crate::engine::scheme::{Scheme, SignatureFormat};

const COUNT: usize = 4;
/// Odd, so that a verifier in which two failures cancel gets as far as being told so.
const BAD_COUNT: usize = 3;

const CHECK_ITS_INPUT: &str = "check that it reads this --curve, --hint and --sig-format, from the \
    file `{}` or else from stdin; what --adapter prints needs --persistent";
const CATCH_IT: &str = "catch the exception that stands for a bad signature, and reject the batch \
    without printing its trace, so that any other shows as a crash; --adapter prints an example";

/// Under `any_rules`, a verifier that wants low s is given it from here on. Sets `takes_one_key`.
pub fn check(audit: &mut Audit, subject: &mut dyn Subject) -> Result<(), AuditError> {
    let mut reply = ask_honest(audit, subject)?;
    if reply.ending == Ending::Rejected {
        let (remedied, hint) = find_remedy(audit, subject)?;
        if !(audit.any_rules && remedied.setup.rules.low_s != audit.setup.rules.low_s) {
            return Err(unfit("rejected an honest batch".into(), reply, hint));
        }
        if subject.ask(&audit.batch(&probes::HIGH_S, 1)?.lines())?.ending == Ending::Accepted {
            let hint =
                "it accepts a high s alone and not in a batch, which is no consistent policy";
            return Err(unfit("rejected an honest batch".into(), reply, hint));
        }
        (*audit, reply.ending) = (remedied, Ending::Accepted);
    }
    require_verdict(reply, "an honest", CHECK_ITS_INPUT)?;

    let bad = audit.batch(&ALL_BAD, audit.at_most(BAD_COUNT))?;
    let reply = require_verdict(subject.ask(&bad.lines())?, "a plainly bad", CATCH_IT)?;
    if reply.ending == Ending::Accepted {
        let hint = "it must exit with 1 if a record is invalid";
        return Err(unfit("accepted a plainly bad batch".into(), reply, hint));
    }
    if reply.blame.as_ref().is_some_and(|list| indices(list).is_none_or(|list| list.is_empty())) {
        let hint =
            "with --verdicts it must print the indexes of the invalid records, and nothing else";
        return Err(unfit("gave no list of indexes for a plainly bad batch".into(), reply, hint));
    }
    audit.takes_one_key = audit.signers == Some(Signers::ONE) && rejects_two_keys(audit, subject)?;
    Ok(())
}

fn rejects_two_keys(audit: &Audit, subject: &mut dyn Subject) -> Result<bool, AuditError> {
    let batch = Audit { signers: Some(Signers::All), ..*audit }.batch(&HONEST, 2)?;
    Ok(subject.ask(&batch.lines())?.ending == Ending::Rejected)
}

fn allows_high_s(audit: &Audit) -> bool {
    Scheme::of(audit.setup.curve).has_two_values_of_s() && !audit.setup.rules.low_s
}

/// The batch has a high s if it may, so that a verifier which refuses those never passes by luck.
fn ask_honest(audit: &Audit, subject: &mut dyn Subject) -> Result<Reply, AuditError> {
    let attack = if allows_high_s(audit) { &probes::HIGH_S } else { &HONEST };
    subject.ask(&audit.batch(attack, audit.at_most(COUNT))?.lines())
}

/// Settings under which the verifier accepts an honest batch, or else the same ones, and what to
/// tell the user.
fn find_remedy(
    audit: &Audit,
    subject: &mut dyn Subject,
) -> Result<(Audit, &'static str), AuditError> {
    let [mut low_s, mut raw, mut one_signer] = [*audit; 3];
    low_s.setup.rules.low_s = true;
    raw.setup.style.format = SignatureFormat::Raw;
    one_signer.signers = Some(Signers::ONE);
    let sends_der = Scheme::of(audit.setup.curve).has_der_form()
        && audit.setup.style.format == SignatureFormat::Der;
    let remedies = [
        (allows_high_s(audit), low_s, "it accepts one in which every s is low: give --low-s"),
        (sends_der, raw, "it accepts one with r‖s signatures: give --sig-format raw"),
        (
            audit.signers.is_none(),
            one_signer,
            "it accepts one under a single key: give --signers 1",
        ),
    ];
    for (applies, remedied, hint) in remedies {
        if applies && ask_honest(&remedied, subject)?.ending == Ending::Accepted {
            return Ok((remedied, hint));
        }
    }
    Ok((*audit, CHECK_ITS_INPUT))
}

/// `if_thrown` is the advice for an uncaught exception on this kind of batch.
fn require_verdict(
    reply: Reply,
    batch: &str,
    if_thrown: &'static str,
) -> Result<Reply, AuditError> {
    let (deed, hint) = match &reply.ending {
        Ending::Accepted | Ending::Rejected => return Ok(reply),
        Ending::Crashed(status) if reply.has_thrown => {
            (format!("crashed ({status}) on"), if_thrown)
        }
        Ending::Crashed(status) => (
            format!("crashed ({status}) on"),
            "it must exit with 0 if all records are valid, and with 1 if not, or under --persistent \
             print that on a line; and unless a `{}` stands alone, one inside an argument is \
             replaced by the batch's file",
        ),
        Ending::TimedOut => (
            "timed out on".into(),
            "raise --timeout; under --persistent, the command must flush each answer",
        ),
    };
    Err(unfit(format!("{deed} {batch} batch"), reply, hint))
}

fn unfit(misdeed: String, reply: Reply, hint: &'static str) -> AuditError {
    AuditError::Unfit { misdeed, stderr: reply.stderr, hint }
}

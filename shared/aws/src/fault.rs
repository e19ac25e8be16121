//! From the SDK's errors to faults. What matters is whether the request may have been applied.

use std::error::Error;

use aws_sdk_sqs::error::{ProvideErrorMetadata, SdkError};
use docket_core::Fault;
use jiff::SignedDuration;

const THROTTLE_WAIT: SignedDuration = SignedDuration::from_secs(2);

/// `action` is the IAM name of what was tried, such as `s3:PutObject`.
pub fn fault<E>(action: &str, error: &SdkError<E>) -> Fault
where
    E: ProvideErrorMetadata + Error + 'static,
{
    let SdkError::ServiceError(refusal) = error else {
        let cause = Fault::chain(error);
        let never_sent = match error {
            SdkError::ConstructionFailure(_) => true,
            SdkError::DispatchFailure(failure) => failure.is_other() && names_setup(&cause),
            _ => false,
        };
        return if never_sent {
            Fault::misconfigured(format!(
                "{action} could not be sent. Check the AWS credentials and region (AWS_PROFILE, AWS_REGION). Cause: {cause}"
            ))
        } else {
            Fault::outage(format!("AWS did not answer {action} ({cause})."))
        };
    };
    let status = refusal.raw().status().as_u16();
    let code = error.code().unwrap_or("no code");
    let detail = error.message().unwrap_or("no message");
    if status == 429 || is_throttling(code) {
        throttled(action)
    } else if status < 300 {
        // The SDK reports a success whose body it cannot parse as the service's own error.
        Fault::outage(format!("AWS's answer to {action} could not be read. Check any proxy."))
    } else if status >= 500 || status == 408 || code.starts_with("RequestTimeout") {
        Fault::outage(format!("AWS failed {action} with status {status} ({code})."))
    } else {
        Fault::misconfigured(format!("AWS refused {action} ({code}). {} {detail}", advice(code)))
    }
}

pub fn throttled(action: &str) -> Fault {
    Fault::throttled(format!("AWS is throttling {action}."), THROTTLE_WAIT)
}

/// The SDK reports missing credentials and a missing region as failures to dispatch.
fn names_setup(cause: &str) -> bool {
    let cause = cause.to_lowercase();
    ["credential", "identity", "region"].iter().any(|word| cause.contains(word))
}

fn is_throttling(code: &str) -> bool {
    const OTHERS: [&str; 4] = [
        "ProvisionedThroughputExceededException",
        "RequestLimitExceeded",
        "SlowDown",
        "TooManyUpdates",
    ];
    code.contains("Throttl") || OTHERS.contains(&code)
}

fn advice(code: &str) -> &'static str {
    let mentions = |words: &[&str]| words.iter().any(|word| code.contains(word));
    if mentions(&["Denied", "AuthorizationError"]) {
        "Allow that action for this role or user."
    } else if mentions(&["Token", "UnrecognizedClient", "AccessKey", "Signature"]) {
        "Renew the AWS credentials."
    } else if mentions(&["NotFound", "NoSuch", "NotExist", "NonExistent"]) {
        "Check the region, and that the stack is fully deployed."
    } else {
        "Run `docket doctor`."
    }
}

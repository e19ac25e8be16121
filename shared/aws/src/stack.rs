//! Finding a deployed stack by its name.
//!
//! In `template.yaml`, the parameter or output `QueueUrl` is the variable `DOCKET_QUEUE_URL`, and so
//! on for all. Reading them back gives the command the settings that the worker has.

use aws_config::SdkConfig;
use aws_sdk_cloudformation::error::ProvideErrorMetadata;
use docket_core::Fault;

use crate::fault::fault;
use crate::{Aws, sdk_config};

impl Aws {
    /// Uses the caller's own credentials and region. `DOCKET_URL` is the stack's public address.
    pub async fn for_stack(name: &str) -> Result<Self, Fault> {
        Self::for_stack_with(sdk_config().await, name).await
    }

    pub async fn for_stack_with(config: SdkConfig, name: &str) -> Result<Self, Fault> {
        let region = config.region().ok_or_else(|| {
            Fault::misconfigured("No AWS region is set. Set AWS_REGION, or run `aws configure`.")
        })?;
        let missing = || {
            Fault::misconfigured(format!(
                "There is no stack named {name} in {region}. Check the name, AWS_REGION and AWS_PROFILE."
            ))
        };
        let client = aws_sdk_cloudformation::Client::new(&config);
        let answer = match client.describe_stacks().stack_name(name).send().await {
            Ok(answer) => answer,
            Err(error) if error.code() == Some("ValidationError") => return Err(missing()),
            Err(error) => return Err(fault("cloudformation:DescribeStacks", &error)),
        };
        let stack = answer.stacks().first().ok_or_else(missing)?;
        let parameters =
            stack.parameters().iter().filter_map(|it| it.parameter_key().zip(it.parameter_value()));
        let outputs =
            stack.outputs().iter().filter_map(|it| it.output_key().zip(it.output_value()));
        let variables = parameters.chain(outputs).map(|(key, value)| (variable(key), value.into()));
        Self::new(config, variables).map_err(|_| {
            let status = stack.stack_status().map_or("unknown", |status| status.as_str());
            Fault::misconfigured(format!(
                "The stack {name} (status {status}) lacks Docket's outputs. Wait for its deploy to finish, or check the name."
            ))
        })
    }
}

fn variable(key: &str) -> String {
    let mut name = String::from("DOCKET");
    for letter in key.chars() {
        if letter.is_ascii_uppercase() {
            name.push('_');
        }
        name.push(letter.to_ascii_uppercase());
    }
    name
}

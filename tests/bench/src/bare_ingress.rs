//! The least that an ingress can do: send the body to SQS, with the SDK set up as Docket's is.

use docket_aws::Aws;
use lambda_http::{Error, Request, service_fn};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let sqs = &aws_sdk_sqs::Client::new(Aws::for_this_function()?.sdk_config());
    let queue = &std::env::var("DOCKET_QUEUE_URL")?;
    lambda_http::run(service_fn(|request: Request| async move {
        let body = String::from_utf8_lossy(request.body());
        sqs.send_message().queue_url(queue).message_body(body).send().await?;
        Ok::<_, Error>("")
    }))
    .await
}

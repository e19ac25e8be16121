//! The least that an ingress can do: send the body to SQS, with the HTTP client that Docket uses.

use aws_config::environment::EnvironmentVariableCredentialsProvider;
use lambda_http::{Error, Request, service_fn};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let credentials = EnvironmentVariableCredentialsProvider::new();
    let config = docket_aws::sdk_loader().credentials_provider(credentials).load().await;
    let (sqs, queue) = (&aws_sdk_sqs::Client::new(&config), &std::env::var("DOCKET_QUEUE_URL")?);
    lambda_http::run(service_fn(|request: Request| async move {
        let body = String::from_utf8_lossy(request.body());
        sqs.send_message().queue_url(queue).message_body(body).send().await?;
        Ok::<_, Error>("")
    }))
    .await
}

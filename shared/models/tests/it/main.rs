//! Each client against a stand-in that enforces its provider's limits.
#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod cap;
mod providers;

use std::sync::Arc;

use aws_config::{BehaviorVersion, Region};
use aws_sdk_bedrockruntime::config::Credentials;
use bytes::Bytes;
use docket_core::Fault;
use docket_models::{
    Exhibit, ModelEndpoint, ModelName, ModelQuery, ModelReply, ModelService, Prompt, Vision,
};
use docket_ocr::Picture;
use docket_standins::InProcess;
use docket_standins::models::{self, KEY, Models};
use docket_standins::samples::Sample;
use jiff::SignedDuration;
use tokio::net::TcpListener;

struct Bench {
    stand_in: Models,
    vision: Vision,
}

impl Bench {
    async fn of(model: &str) -> Self {
        Self::with_key(model, KEY).await
    }

    async fn with_key(model: &str, key: &str) -> Self {
        let (stand_in, name) = (Models::default(), model.parse::<ModelName>().unwrap());
        stand_in.script([faithful()]);
        let vision = if name.service == ModelService::Bedrock {
            bedrock(name, &stand_in).await
        } else {
            let endpoint =
                ModelEndpoint { url: Some("http://localhost".into()), key: Some(key.into()) };
            Vision::over_http(name, &endpoint, Arc::new(InProcess(stand_in.router()))).unwrap()
        };
        Self { stand_in, vision }
    }

    async fn ask(&self) -> Result<ModelReply, Fault> {
        self.show(&Exhibit::Pages(vec![jpeg()]), false).await
    }

    async fn show(&self, exhibit: &Exhibit, may_ask_again: bool) -> Result<ModelReply, Fault> {
        let (categories, timeout) = (&["Utilities".to_owned()], SignedDuration::from_secs(120));
        let prompt = Prompt::First;
        self.vision.ask(ModelQuery { prompt, exhibit, categories, may_ask_again, timeout }).await
    }
}

/// The real SDK, over loopback.
async fn bedrock(name: ModelName, stand_in: &Models) -> Vision {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, stand_in.router()).into_future());
    let aws = aws_config::defaults(BehaviorVersion::latest())
        .region(Region::new("us-east-1"))
        .credentials_provider(Credentials::new("test", "test", None, None, "test"))
        .http_client(aws_smithy_http_client::Builder::new().build_http())
        .endpoint_url(&url)
        .load()
        .await;
    Vision::on_bedrock(name, &ModelEndpoint { url: Some(url), key: None }, &aws)
}

fn faithful() -> models::Reply {
    models::Reply::reading_of("Acme Gas Ltd", &Sample::invoice("Acme Gas Ltd"))
}

fn jpeg() -> Bytes {
    let picture = Picture::from_samples(&[200; 30 * 40], 30, 40, 1).unwrap();
    picture.to_jpeg(100, usize::MAX).unwrap().into()
}

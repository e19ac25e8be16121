//! Serves every stand-in on one free loopback port, and prints its URL as the first line.

use std::sync::Arc;

use axum::Router;
use axum::extract::Path;
use axum::routing::get;
use docket_standins::samples::Sample;
use docket_standins::{WallClock, slack, webhooks};
use tokio::net::TcpListener;

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    let clock = Arc::new(WallClock);

    let sample = |Path(index): Path<u16>| async move { Sample::nth(index.into()).pdf() };
    let router = Router::new()
        .route("/_control/samples/{index}", get(sample))
        .merge(docket_standins::models::Models::default().router())
        .merge(docket_standins::google::Google::new(clock.clone()).router())
        .merge(webhooks::Receiver::new(clock.clone()).router())
        .merge(slack::Slack::at(&url, clock.clone()).router());

    println!("{url}");
    axum::serve(listener, router).await
}

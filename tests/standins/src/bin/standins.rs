//! Serves every stand-in on one free loopback port, and prints its URL as the first line.

use std::sync::Arc;

use docket_standins::{WallClock, samples, slack, webhooks};
use tokio::net::TcpListener;

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    let clock = Arc::new(WallClock);

    let router = samples::router()
        .merge(docket_standins::models::Models::default().router())
        .merge(docket_standins::google::Google::new(clock.clone()).router())
        .merge(webhooks::Receiver::new(clock.clone()).router())
        .merge(slack::Slack::at(&url, clock.clone()).router());

    println!("{url}");
    axum::serve(listener, router).await
}

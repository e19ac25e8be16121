//! Signing in to Google through a browser, for a personal account.

use anyhow::Context as _;
use axum::extract::RawQuery;
use docket_core::ports::SecretString;
use docket_google::GoogleSettings;
use docket_google::auth::{Consent, OAuthClient};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use url::Url;

use crate::output;
use crate::site::Site;

/// Waits for the browser to come back, or for its address to be pasted.
pub async fn sign_in(
    client: OAuthClient,
    site: &Site,
    settings: &GoogleSettings,
) -> anyhow::Result<SecretString> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let home: Url = format!("http://{}/", listener.local_addr()?).parse()?;
    let consent =
        Consent::begin(client, home.clone(), site.ports.http.clone(), settings.api_url.as_ref())?;
    output::note(format!(
        "Open this page, and sign in as the owner of the folder:\n\n{}\n",
        consent.page()
    ));
    output::note(
        "If the browser is on another machine it ends at an error. Paste that page's address here.",
    );

    let (visits, mut addresses) = mpsc::unbounded_channel::<String>();
    let pasted = visits.clone();
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).try_for_each(|it| pasted.send(it))
    });
    let visit = async move |RawQuery(query): RawQuery| {
        visits.send(format!("{home}?{}", query.unwrap_or_default())).ok();
        "You can close this page, and return to the terminal."
    };
    let router = axum::Router::new().route("/", axum::routing::get(visit));
    let server = tokio::spawn(axum::serve(listener, router).into_future());
    let address = loop {
        let address = addresses.recv().await.context("The sign-in was cut short.")?;
        match address.trim().parse().ok().filter(|it| consent.is_answered_by(it)) {
            Some(address) => break address,
            None => {
                output::note("That is not the address at which this sign-in ends. Still waiting.")
            }
        }
    };
    let credentials = consent.finish(&address).await;
    server.abort();
    Ok(credentials?)
}

//! `docket setup google`

use std::io::IsTerminal;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, anyhow, bail, ensure};
use clap::ValueHint;
use dialoguer::{Confirm, Input};
use docket_app::Ports;
use docket_app::secrets::text_file;
use docket_books::settings::{SettingSource, values};
use docket_core::ports::{ExposeSecret, FixedSecrets, SecretName, SecretString};
use docket_google::auth::Credentials;
use docket_google::{FolderId, GoogleSettings, InvalidTarget, SpreadsheetId};

use super::sign_in::sign_in;
use crate::context::Context;
use crate::google_link::GoogleLink;
use crate::inputs::variable;
use crate::output;
use crate::site::{Location, Site};

const GUIDE: &str = "\
Docket needs credentials from a Google Cloud project of your own.

1. At https://console.cloud.google.com/apis/library, enable the Google Drive API and the
   Google Sheets API.
2. At https://console.cloud.google.com/apis/credentials, choose \"Create credentials\":
   - An OAuth client ID for a desktop app, to sign in as yourself. Download its JSON.
     Publish the app, since Google ends a test app's sign-ins after seven days.
   - Or a service account with a JSON key, if your Google Workspace allows keys. Make its
     address a Content manager of a shared drive, and an editor of the spreadsheet.
";

#[derive(clap::Args)]
pub struct Args {
    /// A service account's key, a desktop OAuth client or an authorised user, as JSON
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    credentials: Option<String>,
    /// The Drive folder for filed copies
    #[arg(long, value_name = "ID_OR_URL")]
    folder: Option<FolderId>,
    /// The spreadsheet for the ledger
    #[arg(long, value_name = "ID_OR_URL")]
    sheet: Option<SpreadsheetId>,
    /// Also list every delivery on an Audit tab
    #[arg(long, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    audit_tab: Option<bool>,
    /// Forget a folder's Google settings and credentials. Nothing at Google is deleted
    #[arg(long, conflicts_with_all = ["credentials", "folder", "sheet", "audit_tab"])]
    disconnect: bool,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let site = context.new_or_existing_site().await?;
    if args.disconnect {
        let root = site
            .root()
            .context("To disconnect a stack, deploy it with no DriveFolder and no Sheet.")?;
        GoogleLink::remove(root)?;
        site.books.destinations(&[], &["drive", "sheet"]).await?;
        output::note("These books no longer remember a Drive folder, a Sheet or credentials.");
        return Ok(ExitCode::SUCCESS);
    }
    let asks = std::io::stdin().is_terminal() && args.folder.is_none() && args.sheet.is_none();
    let credentials = credentials_file(&site, args.credentials.clone(), asks).await?;
    let parsed = Credentials::parse(credentials.expose_secret())?;
    if let Credentials::ServiceAccount { email, .. } = &parsed {
        output::note(format!("Share the folder and the spreadsheet with {email}."));
    }
    let settings = targets(&site, args, asks)?;
    let credentials = match parsed {
        Credentials::Client(client) => sign_in(client, &site, &settings).await?,
        _ => credentials,
    };
    check(&site, &settings, &credentials).await?;
    save(&site, &settings, &credentials).await?;
    output::note(format!("To send Google what is already filed: {}", context.suggest("rebuild")));
    if context.json {
        let (folder, sheet) = (text(&settings.drive_folder), text(&settings.sheet));
        output::json(
            &serde_json::json!({"folder": folder, "sheet": sheet, "audit_tab": settings.audit_tab}),
        );
    }
    Ok(ExitCode::SUCCESS)
}

fn text(id: &Option<impl ToString>) -> Option<String> {
    id.as_ref().map(ToString::to_string)
}

/// The file that was named, or else the credentials that the books already use.
async fn credentials_file(
    site: &Site,
    mut path: Option<String>,
    asks: bool,
) -> anyhow::Result<SecretString> {
    let current = site.ports.secrets.get(SecretName::GoogleCredentials).await.ok().flatten();
    if path.is_none() && asks {
        output::note(GUIDE);
        let keeping = if current.is_some() { " (blank keeps the current ones)" } else { "" };
        let prompt = Input::<String>::new().with_prompt(format!("The JSON file's path{keeping}"));
        let typed = prompt.allow_empty(current.is_some()).interact_text()?;
        path = Some(as_a_shell_would(&typed)).filter(|path| !path.is_empty());
    }
    match (path, current) {
        (Some(path), _) => {
            Ok(text_file(&path).map_err(|why| anyhow!("The credentials: {why}."))?.into())
        }
        (None, Some(current)) => Ok(current),
        (None, None) => {
            bail!("No credentials were given.\n\n{GUIDE}\nThen give the file with --credentials.")
        }
    }
}

/// A file that is dragged into a terminal arrives quoted or escaped.
fn as_a_shell_would(typed: &str) -> String {
    let path = typed.trim().trim_matches(['\'', '"']).replace("\\ ", " ");
    match path.strip_prefix("~/").zip(dirs::home_dir()) {
        Some((rest, home)) => home.join(rest).to_string_lossy().into_owned(),
        None => path,
    }
}

/// Whatever is not given stays as it is.
fn targets(site: &Site, args: Args, asks: bool) -> anyhow::Result<GoogleSettings> {
    let current = site.settings();
    let api_url = current
        .text("google-api-url")
        .map(str::to_owned)
        .or_else(|| variable("DOCKET_GOOGLE_API_URL"));
    let mut settings = GoogleSettings {
        drive_folder: args.folder.or_else(|| current.parse_unless_off("drive-folder").ok()?),
        sheet: args.sheet.or_else(|| current.parse_unless_off("sheet").ok()?),
        audit_tab: args
            .audit_tab
            .unwrap_or(current.read("audit-tab", values::switch)?.unwrap_or(false)),
        api_url: api_url.map(|url| url.parse()).transpose().context("DOCKET_GOOGLE_API_URL")?,
        ..GoogleSettings::default()
    };
    if asks {
        settings.drive_folder = ask("The Drive folder's address", &settings.drive_folder)?;
        settings.sheet = ask("The spreadsheet's address", &settings.sheet)?;
        let prompt = Confirm::new().with_prompt("List every delivery on an Audit tab?");
        settings.audit_tab =
            settings.sheet.is_some() && prompt.default(settings.audit_tab).interact()?;
    }
    ensure!(
        settings.drive_folder.is_some() || settings.sheet.is_some(),
        "Give --folder, --sheet or both."
    );
    Ok(settings)
}

fn ask<T: std::str::FromStr<Err = InvalidTarget> + ToString>(
    what: &str,
    current: &Option<T>,
) -> anyhow::Result<Option<T>> {
    let parse = |typed: &String| (!typed.trim().is_empty()).then(|| typed.parse::<T>()).transpose();
    let typed = Input::<String>::new()
        .with_prompt(format!("{what} (blank for none)"))
        .with_initial_text(text(current).unwrap_or_default())
        .allow_empty(true)
        .validate_with(|typed: &String| parse(typed).map(drop))
        .interact_text()?;
    Ok(parse(&typed)?)
}

async fn check(
    site: &Site,
    settings: &GoogleSettings,
    credentials: &SecretString,
) -> anyhow::Result<()> {
    let secrets =
        FixedSecrets::default().with(SecretName::GoogleCredentials, credentials.expose_secret());
    let ports = Ports { secrets: Arc::new(secrets), ..site.ports.clone() };
    let mut causes = Vec::new();
    for check in ports.google(settings, &docket_app::Live).check().await {
        match check.result {
            Ok(found) => output::note(format!("{}: {found}.", check.name)),
            Err(fault) => causes.push(fault.message),
        }
    }
    causes.dedup();
    ensure!(causes.is_empty(), "{}\nNothing was saved.", causes.join("\n"));
    Ok(())
}

async fn save(
    site: &Site,
    settings: &GoogleSettings,
    credentials: &SecretString,
) -> anyhow::Result<()> {
    let folder = text(&settings.drive_folder).unwrap_or_default();
    let sheet = text(&settings.sheet).unwrap_or_default();
    let audit_tab = if settings.audit_tab { "yes" } else { "no" };
    let journalled =
        site.settings().all.iter().filter(|it| it.source == SettingSource::Books).map(|it| it.name);
    for name in journalled.filter(|name| ["drive-folder", "sheet", "audit-tab"].contains(name)) {
        output::note(format!(
            "The books' own {name} wins over this. Run `docket settings unset {name}`."
        ));
    }
    match &site.location {
        Location::Folder { root, .. } => {
            let values = [
                ("DOCKET_DRIVE_FOLDER", &*folder),
                ("DOCKET_SHEET", &sheet),
                ("DOCKET_AUDIT_TAB", audit_tab),
            ];
            let link = GoogleLink(values.map(|(name, value)| (name.into(), value.into())).into());
            let path = link.save(root, credentials.expose_secret())?;
            output::note(format!(
                "These books now file to Google; restart `docket serve` if it is running. The credentials are in {}.",
                path.display()
            ));
            let names =
                values.iter().map(|(name, _)| *name).chain([crate::google_link::CREDENTIALS]);
            for name in names.filter(|name| variable(name).is_some()) {
                output::note(format!("{name} is set in this shell, and wins over what was saved."));
            }
        }
        #[cfg(feature = "aws")]
        Location::Stack(aws) => {
            let secrets = aws.secrets(site.journal().clock().clone());
            secrets.put(SecretName::GoogleCredentials, credentials.expose_secret()).await?;
            let parameter = secrets.parameter_name(SecretName::GoogleCredentials);
            output::note(format!("The credentials are in the parameter {parameter}."));
            let is_deployed = docket_app::google_settings(site.settings()).is_ok_and(|it| {
                (&it.drive_folder, &it.sheet, it.audit_tab)
                    == (&settings.drive_folder, &settings.sheet, settings.audit_tab)
            });
            if !is_deployed {
                output::note(format!(
                    "One step is left. Put these in parameter_overrides in samconfig.toml, and run `make deploy`:\n  \
                     DriveFolder=\"{folder}\" Sheet=\"{sheet}\" AuditTab=\"{audit_tab}\""
                ));
            }
        }
    }
    Ok(())
}

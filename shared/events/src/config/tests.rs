use super::*;

const EXAMPLE: &str = include_str!("../../../../infra/docket.example.toml");
const SECRET: &str = "whsec_AAECAwQFBgcICQoLDA0ODxAREhMUFRYX";

fn errors(text: &str) -> Vec<String> {
    Config::parse(text).unwrap_err().iter().map(ToString::to_string).collect()
}

#[test]
fn the_example_is_valid_as_it_stands_and_with_every_setting_switched_on() {
    assert_eq!(Config::parse(EXAMPLE).unwrap().workflow_names(), ["large-bills"]);

    let switched_on = EXAMPLE.lines().map(|line| match line.strip_prefix('#') {
        Some(setting) if !setting.starts_with(' ') => setting,
        _ => line,
    });
    let text = switched_on.collect::<Vec<_>>().join("\n").replace("whsec_...", SECRET);
    let config = Config::parse(&text).unwrap();
    assert_eq!(config.channel_names(), ["office", "on-call", "pager"]);
    assert_eq!(config.workflow_names(), ["large-bills", "accounting", "deploys"]);
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let text = format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n"));
    assert_eq!(Config::parse(&text).unwrap().workflow_names(), ["large-bills"]);
}

#[test]
fn a_syntax_error_or_a_misspelt_key_names_its_line() {
    assert!(errors("\n\n[channels.a\n")[0].starts_with("line 3: "));
    assert!(errors("[channels.a]\nslak = 'C01'")[0].starts_with("line 2: unknown field `slak`"));
}

#[test]
fn every_mistake_is_reported_at_once_with_its_line() {
    let text = r##"[channels.office]
slack = "#bills"
[channels.phone]
sms = "0170 1234567"
[channels.both]
slack = "C01"
sms = "+12025550143"
[[workflows]]
name = "w"
on = []
when = [
  "data.a == 1",
  "total > 5",
]
[[workflows.steps]]
name = "s"
notify.message = "{{ vendor }}"
notify.title = "{{ data.a"
notify.channels = ["nowhere"]
[[workflows.steps]]
name = "s"
call.url = "https://{{ data.host }}/in"
call.secret = "hunter2"
call.method = "FETCH"
call.headers.Host = "other.example"
call.timeout_seconds = 600
call.json.total = "{{ total }}"
[[workflows.steps]]
name = "unsigned"
call.url = "https://books.example/in"
"##;
    let expected = [
        (2, "channel's id"),
        (4, "country code"),
        (5, "exactly one of"),
        (10, "needs an event name"),
        (13, "start with a field"),
        (17, "Did you mean `data.vendor`"),
        (18, "template is not valid"),
        (19, "No channel is named `nowhere`"),
        (21, "already named `s`"),
        (22, "cannot choose the host"),
        (23, "whsec_"),
        (24, "POST, PUT"),
        (25, "sets the header `Host` itself"),
        (26, "from 1 to 120"),
        (27, "Did you mean `data.total`"),
        (30, "Every call is signed"),
    ];
    let errors = errors(text);
    assert_eq!(errors.len(), expected.len(), "{errors:#?}");
    for (error, (line, words)) in errors.iter().zip(expected) {
        assert!(error.starts_with(&format!("line {line}: ")) && error.contains(words), "{error}");
        assert!(!error.contains("hunter2"));
    }
}

#[test]
fn a_phone_number_may_be_written_as_people_write_it() {
    for (written, e164) in
        [("+1 (202) 555-0143", "+12025550143"), ("+44 (0)20 7946 0018", "+442079460018")]
    {
        let config = Config::parse(&format!("channels.a.sms = '{written}'")).unwrap();
        assert!(matches!(&config.channels["a"].target, Recipient::Sms(number) if number == e164));
    }
}

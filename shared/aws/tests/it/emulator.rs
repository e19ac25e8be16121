//! A MiniStack of the test's own, on a free loopback port.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use aws_config::SdkConfig;
use aws_sdk_dynamodb::types::{
    AttributeDefinition, BillingMode, GlobalSecondaryIndex, KeySchemaElement, KeyType, Projection,
    ProjectionType, ScalarAttributeType,
};

pub struct Emulator {
    process: Child,
    pub config: SdkConfig,
}

impl Emulator {
    pub async fn start() -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let config = crate::config_for(port).await;
        let local = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools/venv/bin/ministack");
        let process = Command::new(if local.exists() { &local } else { Path::new("ministack") })
            .envs([("BIND_HOST", "127.0.0.1"), ("MINISTACK_HOST", "127.0.0.1"), ("AUTH", "true")])
            .envs([("IOT_MTLS_ENABLED", "0"), ("SFTP_ENABLED", "0"), ("LOG_LEVEL", "ERROR")])
            .env("GATEWAY_PORT", port.to_string())
            .stdout(Stdio::null())
            .spawn()
            .expect("These tests need MiniStack. Run `make tools`, or run them with `make test`");
        let mut emulator = Self { process, config };
        for _ in 0..1200 {
            if TcpStream::connect(("127.0.0.1", port)).is_ok() {
                return emulator;
            }
            assert!(emulator.process.try_wait().unwrap().is_none(), "MiniStack exited");
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        panic!("MiniStack did not start");
    }

    /// As in `template.yaml`.
    pub async fn create_table(&self, name: &str) {
        let attribute = |name: &str, kind| {
            AttributeDefinition::builder()
                .attribute_name(name)
                .attribute_type(kind)
                .build()
                .unwrap()
        };
        let schema = |hash: &str, range: &str| {
            let key =
                |(name, kind)| KeySchemaElement::builder().attribute_name(name).key_type(kind);
            let keys = [(hash, KeyType::Hash), (range, KeyType::Range)];
            Some(keys.map(|it| key(it).build().unwrap()).to_vec())
        };
        let mut table = aws_sdk_dynamodb::Client::new(&self.config)
            .create_table()
            .table_name(name)
            .billing_mode(BillingMode::PayPerRequest)
            .attribute_definitions(attribute("stream", ScalarAttributeType::S))
            .attribute_definitions(attribute("number", ScalarAttributeType::N))
            .set_key_schema(schema("stream", "number"));
        for index in ["kind", "group", "status", "due"] {
            let (partition, position) = (format!("{index}_shelf"), format!("{index}_position"));
            let index = GlobalSecondaryIndex::builder()
                .index_name(index)
                .set_key_schema(schema(&partition, &position))
                .projection(
                    Projection::builder().projection_type(ProjectionType::KeysOnly).build(),
                );
            table = table
                .attribute_definitions(attribute(&partition, ScalarAttributeType::S))
                .attribute_definitions(attribute(&position, ScalarAttributeType::S))
                .global_secondary_indexes(index.build().unwrap());
        }
        table.send().await.unwrap();
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

//! The Lambda function behind the function URL.

fn main() {}

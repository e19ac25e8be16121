//! The Lambda function behind the queue.

fn main() {}

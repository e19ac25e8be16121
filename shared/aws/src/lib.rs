//! The journal on DynamoDB, the queue on SQS and files on S3.

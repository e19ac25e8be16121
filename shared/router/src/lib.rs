//! The HTTP routes, for Lambda and for docket serve.

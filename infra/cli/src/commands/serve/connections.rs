//! The HTTP server, and the limits that keep one client from holding it.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::serve::Listener;
use http::StatusCode;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_io_timeout::TimeoutStream;

use super::{Stop, stopped, uploads};

/// Half of the usual limit on open files. More wait in the system's backlog.
const CONNECTIONS_MAX: usize = 512;
/// For all of a request's headers, and between two requests.
const HEADER_TIME: Duration = Duration::from_secs(10);
/// For a client to send any more of its body, or to take any more of the answer.
const STALL_TIME: Duration = Duration::from_secs(20);
/// From the headers to the answer. The largest file fits at 1.4 megabits a second.
const REQUEST_TIME: Duration = Duration::from_secs(300);
/// Also the limit on a request's headers.
const BUFFER_BYTES_MAX: usize = 64 * 1024;

pub async fn serve(mut listener: TcpListener, router: Router, stop: Stop) {
    let router = router.layer(from_fn_with_state(Arc::default(), uploads::take_turns));
    let router = router.layer(from_fn(limit_time));
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            (stream, _) = Listener::accept(&mut listener), if connections.len() < CONNECTIONS_MAX => {
                connections.spawn(converse(stream, router.clone(), stop.clone()));
            }
            Some(_) = connections.join_next() => {}
            () = stopped(stop.clone()) => break,
        }
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}

async fn converse(stream: TcpStream, router: Router, stop: Stop) {
    let mut stream = TimeoutStream::new(stream);
    stream.set_read_timeout(Some(STALL_TIME));
    stream.set_write_timeout(Some(STALL_TIME));
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIME)
        // Nothing is read while a request is answered, so a slow answer is no stall.
        .half_close(true)
        .max_buf_size(BUFFER_BYTES_MAX)
        .serve_connection(TokioIo::new(Box::pin(stream)), TowerToHyperService::new(router));
    let mut connection = std::pin::pin!(connection);
    // An error here is the client's: it stalled, left, or did not speak HTTP.
    tokio::select! {
        _ = connection.as_mut() => {}
        () = stopped(stop) => {
            connection.as_mut().graceful_shutdown();
            connection.await.ok();
        }
    }
}

async fn limit_time(request: Request, next: Next) -> Response {
    let too_slow = (StatusCode::REQUEST_TIMEOUT, "The request took too long. Send it again.");
    let answer = tokio::time::timeout(REQUEST_TIME, next.run(request)).await;
    answer.unwrap_or_else(|_| too_slow.into_response())
}
